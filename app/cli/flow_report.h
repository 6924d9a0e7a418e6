// The parts of a report that follow values: an element's sources, and a block's footprint.
#pragma once

#include "app/cli/subcommands.h"

namespace gridlens::cli {

/// Adds `element` to the report if the choice names an element, and `footprint` if it names a block. Gives the same in
/// words. Throws BadInput for an element of shared memory.
std::string report_flow(const native::SceneChoice& choice, const run::Outcome& outcome, Json& report, Control& control);

}  // namespace gridlens::cli
