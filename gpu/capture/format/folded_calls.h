// A program's calls as its source has them: all that one call of Thrust or CUB does is folded into one.
#pragma once

#include "gpu/capture/format/capture.h"

namespace gridlens::capture {

/// The calls from `first` up to `end`. Only a library's calls from one line are more than one.
struct FoldedCalls {
    std::size_t first = 0, end = 0;
    std::size_t launches = 0;
};

std::vector<FoldedCalls> folded_calls(const Capture& capture);

/// "4 launches and 3 other calls".
std::string contents_text(const FoldedCalls& folded);

/// A line for each library call that made launches, after an empty line. Empty if there is none.
std::string library_launches_text(const Capture& capture);

/// The library function that made the launch; empty for one of the user's own.
inline const std::string& library_of(const Capture& capture, const CapturedLaunch& launch) {
    return capture.calls[launch.call].library;
}

}  // namespace gridlens::capture
