// A whole program's calls for the host's timeline, with their lines of source and their findings.
#pragma once

#include "gpu/base/control.h"
#include "gpu/capture/format/capture.h"
#include "gpu/model/host_program.h"

namespace gridlens::run {

model::host::Program captured_host_calls(const capture::Capture& run, Control& control);

}  // namespace gridlens::run
