// What can go wrong with the GPU itself, whatever the kernel: its context ends, or GL does not get what CUDA wrote.
#pragma once

#include <string>

#include "gpu/base/error.h"
#include "gpu/record/record.h"

namespace gridlens::device {

/// Gpu::run() throws this when the driver has ended the context, as a display's watchdog does to a long kernel. That
/// Gpu is of no further use, and another can be opened only once it has gone.
struct GpuLost : Unsupported {
    using Unsupported::Unsupported;
};

/// Why the record must not be shown on this thread; empty if it may be. Running its job again gives a sound one.
/// The first call on a thread reads a stamp from each of the record's GL buffers, through that thread's GL context.
std::string flaw_in(const Record& record);

}  // namespace gridlens::device
