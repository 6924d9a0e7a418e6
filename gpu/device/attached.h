// What the driver says of the GPU that the engine would use. Asking makes no context, and any thread may.
#pragma once

#include "gpu/model/occupancy.h"

namespace gridlens::device {

/// The driver does not say how many lanes an SM has, nor how fast the link is: those stay 0, and the id empty.
/// Throws Unsupported where there is no driver or no GPU.
model::GpuModel attached_gpu();

/// Throws Unsupported unless that GPU and its driver can run what Gridlens compiles. The message advises a newer
/// driver only where one would help.
void require_usable_gpu();

}  // namespace gridlens::device
