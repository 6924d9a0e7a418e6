// Which GPU the hardware views stand for. They share the setting, so a choice made in one holds in all.
#pragma once

#include "app/views/diagram.h"
#include "gpu/model/occupancy.h"

namespace gridlens::views {

/// The chosen one; with no choice, the one that ran the launch. The default preset stands in for the simulator, and for
/// an attached GPU that this computer lacks. Throws BadInput, with the choices, for an unknown id.
model::GpuModel gpu_of(const run::Frame& frame);

/// The presets, and the attached GPU if there is one.
ViewControl gpu_control(const run::Frame& frame);

}  // namespace gridlens::views
