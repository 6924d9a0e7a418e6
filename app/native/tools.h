// This computer's tools: nvcc with its cache, timing in a child process, and what the driver says of the GPU.
#pragma once

#include "app/run/tools.h"

namespace gridlens::native {

const run::Tools& tools();

}  // namespace gridlens::native
