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
    if (const model::GpuModel* attached = run::gpu_if_attached(frame.outcome->tools())) gpus.push_back(*attached);
    const std::string chosen = gpu_of(frame).id;
    ViewControl view_control = {"GPU", "Whose limits and speeds the hardware views take"};
    for (const model::GpuModel& gpu : gpus) {
        view_control.max = std::ssize(view_control.choices);
        if (gpu.id == chosen) view_control.value = view_control.max;
        view_control.choices.push_back(gpu.id == run::attached_id ? "Attached: " + gpu.name : gpu.name);
    }
    view_control.set = [gpus](scene::State& state, i64 choice) {
        scene::Hardware& hardware = state.view.hardware;
        hardware.gpu = gpus.at(choice).id;
        // They would hide what is different about the new one.
        hardware.sms = hardware.resident_warps = std::nullopt;
    };
    return view_control;
}

}  // namespace gridlens::views
