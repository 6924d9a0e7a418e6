// The GPUs that can stand in for one that is not here, from assets/gpus.toml.
#pragma once

#include "gpu/analysis/occupancy.h"

namespace gridlens::document {

/// In either case. Throws BadInput, with the ids that there are.
analysis::GpuModel gpu_named(std::string id);

}  // namespace gridlens::document
