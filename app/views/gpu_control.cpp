#include "app/views/gpu_control.h"

#include "app/run/gpus.h"
#include "gpu/base/text.h"

namespace gridlens::views {

model::GpuModel gpu_of(const run::Frame& frame) {
    const std::string id = lowered(frame.view.hardware.gpu);
    const bool attached = id.empty() ? frame.outcome->record.engine != Engine::Simulator : id == run::attached_id;
    const run::Tools& tools = frame.outcome->tools();
    if (!attached) return run::gpu_named(id, tools);
    return tools.attached_gpu().model.value_or(run::gpu_named({}, tools));
}

ViewControl gpu_control(const run::Frame& frame) {
    std::vector<model::GpuModel> gpus = run::gpu_presets();
    if (const auto& attached = frame.outcome->tools().attached_gpu().model) gpus.push_back(*attached);
    const std::string chosen = gpu_of(frame).id;
    ViewControl list = {"GPU", "Whose limits and speeds the hardware views take"};
    for (const model::GpuModel& gpu : gpus) {
        list.max = std::ssize(list.choices);
        if (gpu.id == chosen) list.value = list.max;
        list.choices.push_back(gpu.id == run::attached_id ? "Attached: " + gpu.name : gpu.name);
    }
    list.set = [gpus](scene::State& state, i64 choice) {
        scene::Hardware& hardware = state.view.hardware;
        hardware.gpu = gpus.at(choice).id;
        // These numbers would hide what is different about the new GPU.
        hardware.sms = hardware.resident_warps = std::nullopt;
    };
    return list;
}

ViewControl hardware_slider(ViewControl slider, std::optional<u32> scene::Hardware::* number, i64 own, i64 unit) {
    slider.set = [=](scene::State& state, i64 value) {
        state.view.hardware.*number = value == own ? std::nullopt : std::optional(static_cast<u32>(value * unit));
    };
    return slider;
}

}  // namespace gridlens::views
