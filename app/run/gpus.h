// The GPU that is attached, and those that can stand in for one, from assets/gpus.toml.
#pragma once

#include <string_view>

#include "app/run/tools.h"

namespace gridlens::run {

inline constexpr std::string_view default_gpu = "h100", attached_id = "attached";

/// The presets, from the oldest compute capability to the newest.
const std::vector<model::GpuModel>& gpu_presets();

/// `id` is a preset's id in either case, "attached", or empty for the default.
/// Throws BadInput, with the ids that there are; or Unsupported, with the reason, where no GPU is attached.
model::GpuModel gpu_named(std::string id, const Tools& tools);

}  // namespace gridlens::run
