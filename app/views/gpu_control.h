// Which GPU the hardware views stand for, and sliders that change it. A choice made in one view holds in all.
#pragma once

#include "app/views/diagram.h"
#include "gpu/model/occupancy.h"

namespace gridlens::views {

/// The chosen GPU; with no choice, the one that ran the launch. The default preset stands in for the simulator, and for
/// an attached GPU that this computer lacks. Throws BadInput, with the choices, for an unknown id.
model::GpuModel gpu_of(const run::Frame& frame);

/// The presets, and the attached GPU if there is one.
ViewControl gpu_control(const run::Frame& frame);

/// A slider for one of the hardware's numbers, in steps of `unit`. At the value `own`, the number follows the GPU or
/// the kernel again.
ViewControl hardware_slider(ViewControl slider, std::optional<u32> scene::Hardware::* number, i64 own, i64 unit = 1);

}  // namespace gridlens::views
