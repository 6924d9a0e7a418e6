#include "app/run/gpus.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/resources/resources.h"
#include "app/scene/scene.h"
#include "app/scene/toml_reader.h"
#include "gpu/base/error.h"
#include "gpu/base/text.h"
#include "gpu/device/attached.h"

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

std::vector<model::GpuModel> read_presets() {
    const toml::table table = scene::parse_toml(std::string(resources::files().at("assets/gpus.toml")), "gpus.toml");
    std::vector<model::GpuModel> presets;
    for (const scene::Field& gpu : scene::Field(table, "the GPUs").entries()) presets.push_back(read_preset(gpu));
    std::ranges::sort(presets, {}, &model::GpuModel::capability);
    return presets;
}

model::GpuModel ask_for_attached() {
    const device::Attached found = device::attached_gpu();
    const model::GpuModel* like = &gpu_presets().front();
    for (const model::GpuModel& preset : gpu_presets()) {
        if (std::pair(preset.major, preset.minor) <= std::pair(found.major, found.minor)) like = &preset;
    }
    return {.id = std::string(attached_id),
            .name = found.name,
            .major = found.major,
            .minor = found.minor,
            .threads = found.threads,
            .shared_bytes = found.shared_bytes,
            .opt_in_bytes = found.opt_in_bytes,
            .reserved_bytes = found.reserved_bytes,
            .sms = found.sms,
            .lanes = like->lanes,
            .l2_bytes = found.l2_bytes,
            .clock_hertz = found.clock_hertz,
            .memory_bytes_per_second = found.memory_bytes_per_second,
            .link_bytes_per_second = like->link_bytes_per_second};
}

}  // namespace

const std::vector<model::GpuModel>& gpu_presets() {
    static const std::vector<model::GpuModel> presets = read_presets();
    return presets;
}

const model::GpuModel* gpu_if_attached() {
    static const auto found = []() -> std::optional<model::GpuModel> {
        try {
            return ask_for_attached();
        } catch (const Unsupported&) {
            return std::nullopt;
        }
    }();
    return found ? &*found : nullptr;
}

model::GpuModel gpu_named(std::string id) {
    id = id.empty() ? std::string(default_gpu) : lowered(id);
    // Without one, asking again throws the reason.
    if (id == attached_id) return gpu_if_attached() != nullptr ? *gpu_if_attached() : ask_for_attached();
    std::vector<std::string> ids;
    for (const model::GpuModel& preset : gpu_presets()) {
        if (preset.id == id) return preset;
        ids.push_back(preset.id);
    }
    ids.emplace_back(attached_id);
    throw BadInput(fmt::format("there is no GPU named {}{}", id, scene::suggestion(id, ids)));
}

}  // namespace gridlens::run
