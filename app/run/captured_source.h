#pragma once

#include "app/run/outcome.h"

namespace gridlens::run {

/// What is compiled for the release code of a captured launch: its file, with the capture's other files as headers.
source::CompileInput release_input(const Outcome& outcome);

}  // namespace gridlens::run
