// What the driver says of the GPU that the engine would use. Asking makes no context, and any thread may.
#pragma once

#include <string>

#include "gpu/base/numbers.h"

namespace gridlens::device {

struct AttachedGpu {
    std::string name;
    int major = 0, minor = 0;
    u32 sms = 0;
    u32 threads = 0;  ///< on an SM
    u64 shared_bytes = 0, opt_in_bytes = 0, reserved_bytes = 0, l2_bytes = 0;
    double clock_hertz = 0, memory_bytes_per_second = 0;
};

/// Throws Unsupported where there is no driver or no GPU.
AttachedGpu attached_gpu();

/// Throws Unsupported unless that GPU and its driver can run what Gridlens compiles. The message advises a newer
/// driver only where one would help.
void require_usable_gpu();

}  // namespace gridlens::device
