// Showing the run of a whole program: one launch at a time, run again in the simulator from the memory that it had.
#pragma once

#include "app/run/runner.h"
#include "gpu/capture/format/capture.h"

namespace gridlens::run {

/// Fills in an outcome that has its scene and its setup. Its findings are the shown launch's, and the first of each
/// other finding in the program. Throws an Error, saying why, where there is no launch or its memory was not kept.
void run_captured(Outcome& outcome, Control& control);

/// A launch as it ends. For any other call, the start of the next launch that uses its memory, with that in view.
void show_call(scene::State& state, const capture::Capture& run, std::size_t call);

/// With rows of `row` elements in a launch's buffer, and slices of `slice_rows` of those; either may be 0 for none.
/// It holds for all the launches that see that memory as the same type. Throws BadInput if they do not fit it.
std::shared_ptr<const capture::Capture> reshaped(const capture::Capture& run, std::size_t launch, std::size_t buffer,
                                                 i64 row, i64 slice_rows);

}  // namespace gridlens::run
