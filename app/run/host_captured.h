// A whole program's calls for the host's timeline, with their lines of source and their findings.
#pragma once

#include "gpu/base/control.h"
#include "gpu/capture/format/capture.h"
#include "gpu/measure/kernel_work.h"
#include "gpu/model/host_program.h"

namespace gridlens::run {

/// `release_ptx` serves to measure the launches whose work the capture lacks. Without it, their -G code is measured.
model::host::Program captured_host_calls(const capture::Capture& run, Control& control,
                                         const measure::WorkMeter::ReleasePtx& release_ptx = {});

}  // namespace gridlens::run
