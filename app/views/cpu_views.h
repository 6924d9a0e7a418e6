// The views that set a CPU beside a GPU.
#pragma once

#include "app/views/exhibit.h"

namespace gridlens::views {

/// What each chip spends its area on, how much of the GPU the launch fills, and the levels of parallelism.
std::shared_ptr<const Exhibit> study_chip(const run::Frame& frame, Memo& memo, Control& control);

/// One ALU that takes the threads one by one, beside a warp that takes 32 at a time.
std::shared_ptr<const Exhibit> study_cpu_gpu(const run::Frame& frame, Memo& memo, Control& control);

/// Time against size, for a CPU loop and for the GPU. Alone among the views, it differs from run to run.
std::shared_ptr<const Exhibit> study_speed(const run::Frame& frame, Memo& memo, Control& control, Timing timing);

}  // namespace gridlens::views
