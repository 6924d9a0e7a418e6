#include "app/run/gpus.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/resources/resources.h"
#include "app/scene/scene.h"
#include "app/scene/toml/reader.h"
#include "gpu/base/error.h"
#include "gpu/base/text.h"

namespace gridlens::run {
namespace {

model::GpuModel read_preset(const scene::Field& gpu) {
    const std::vector<scene::Field> capability = gpu.at("capability").items(2, 2);
    const auto sm = [&gpu](std::string_view key) { return static_cast<u32>(gpu.at("sm").at(key).integer(0)); };
    const auto chip = [&gpu](std::string_view key) { return static_cast<u32>(gpu.at("chip").at(key).integer(1)); };
    return {.id = gpu.key(),
            .name = gpu.at("name").text(),
            .major = static_cast<int>(capability[0].integer()),
            .minor = static_cast<int>(capability[1].integer()),
            .threads = sm("threads"),
            .shared_bytes = sm("shared") << 10,
            .opt_in_bytes = sm("opt_in") << 10,
            .reserved_bytes = sm("reserved") << 10,
            .sms = chip("sms"),
            .lanes = sm("lanes"),
            .l2_bytes = chip("l2") << 20,
            .clock_hertz = chip("clock") * 1e6,
            .memory_bytes_per_second = chip("memory") * 1e9,
            .link_bytes_per_second = chip("link") * 1e9};
}

}  // namespace

const std::vector<model::GpuModel>& gpu_presets() {
    static const std::vector<model::GpuModel> all = [] {
        const scene::Field root =
            scene::parse_toml(std::string(resources::files().at("assets/gpus.toml")), "gpus.toml", "the GPUs");
        std::vector<model::GpuModel> presets;
        for (const scene::Field& gpu : root.entries()) presets.push_back(read_preset(gpu));
        std::ranges::stable_sort(presets, {}, &model::GpuModel::capability);
        return presets;
    }();
    return all;
}

model::GpuModel gpu_named(std::string id, const Tools& tools) {
    id = id.empty() ? std::string(default_gpu) : lowered(id);
    if (id == attached_id) {
        if (const auto& gpu = tools.attached_gpu().model) return *gpu;
        throw Unsupported(tools.attached_gpu().missing_because);
    }
    std::vector<std::string> ids;
    for (const model::GpuModel& preset : gpu_presets()) {
        if (preset.id == id) return preset;
        ids.push_back(preset.id);
    }
    ids.emplace_back(attached_id);
    throw BadInput(fmt::format("there is no GPU named {}{}", id, scene::suggestion(id, ids)));
}

}  // namespace gridlens::run
