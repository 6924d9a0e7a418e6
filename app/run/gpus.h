// The GPU that is attached, and those that can stand in for one, from assets/gpus.toml.
#pragma once

#include <string_view>

#include "gpu/model/occupancy.h"

namespace gridlens::run {

inline constexpr std::string_view default_gpu = "h100", attached_id = "attached";

/// From the oldest compute capability to the newest.
const std::vector<model::GpuModel>& gpu_presets();

/// None without a driver or a GPU. The driver is asked once. It does not say how many lanes an SM has, nor how fast
/// the link is: those are taken from the latest preset that is no newer.
const model::GpuModel* gpu_if_attached();

/// A preset's id in either case, "attached", or empty for the default.
/// Throws BadInput, with the ids that there are; or Unsupported, with the reason, where no GPU is attached.
model::GpuModel gpu_named(std::string id);

}  // namespace gridlens::run
