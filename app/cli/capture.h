// What `gridlens capture` says of a program's run, which `gridlens inspect` says of a saved one too.
#pragma once

#include "gpu/capture/format/capture.h"

namespace gridlens::cli {

std::string capture_text(const capture::Capture& run);
int capture_status(const capture::Capture& run, const std::vector<std::string>& allow);

}  // namespace gridlens::cli
