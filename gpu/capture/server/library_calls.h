// Thrust's and CUB's calls and launches, in the terms of the user's line that led to them.
#pragma once

#include "gpu/capture/server/call_log.h"
#include "gpu/capture/server/reach.h"

namespace gridlens::capture {

/// "thrust::sort" for a function with this name in its debug information, which lies in this header. Empty unless the
/// header is Thrust's or CUB's.
std::string library_function(std::string_view header, std::string_view function);

/// What the user's line calls the memory that the current call, a library's, allocates. It may be empty.
std::string library_allocation_name(const CallLog& calls);

/// For a launch that the current call, a library's, makes. Tells `reach` of the user's call, and gives its buffers the
/// names that the user knows. `file` is the one whose lines the launch's findings have.
void add_library_caller(const CallLog& calls, u32 file, Reach& reach);

/// Rewrites the finding of a library's launch, so that it speaks of the user's call.
void reword_for_caller(const FinishedLaunch& launch, findings::Finding& finding);

}  // namespace gridlens::capture
