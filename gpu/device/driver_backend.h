// A real GPU as a Backend: the first that the driver lists, which CUDA_VISIBLE_DEVICES can choose.
#pragma once

#include "gpu/device/backend.h"

namespace gridlens::device {

/// The GPU's context is current on the calling thread for as long as the backend lives. Throws Unsupported with the
/// reason and the remedy.
std::unique_ptr<Backend> open_driver_backend();

}  // namespace gridlens::device
