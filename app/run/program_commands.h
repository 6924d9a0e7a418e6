// What a user can do with the calls and the buffers of a captured program.
#pragma once

#include "app/scene/state.h"
#include "gpu/capture/format/capture.h"

namespace gridlens::run {

/// Shows a launch as it ends. For any other call, shows the start of the next launch that uses the call's memory, with
/// that memory in view.
void show_call(scene::State& state, const capture::Capture& run, std::size_t call);

/// The capture with rows of `row` elements in a launch's buffer, and slices of `slice_rows` rows; either may be 0 for
/// none. The shape holds for all the launches that see that memory as the same type. Throws BadInput if it does not
/// fit.
std::shared_ptr<const capture::Capture> reshaped(const capture::Capture& run, std::size_t launch, std::size_t buffer,
                                                 i64 row, i64 slice_rows);

}  // namespace gridlens::run
