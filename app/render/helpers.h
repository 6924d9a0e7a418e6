// The other cores' help with a frame that the CPU draws.
#pragma once

#include <functional>

#include "gpu/base/numbers.h"

namespace gridlens::render {

/// Calls `work` with each number below `parts` at once, with 0 on this thread, and waits for them all.
void share_out(u64 parts, const std::function<void(u64)>& work);

}  // namespace gridlens::render
