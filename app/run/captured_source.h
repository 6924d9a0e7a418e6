// The launches of a captured program. A capture keeps each launch's findings and the memory that it started from, but
// no cells, so the shown launch runs by itself in the simulator to give its picture.
#pragma once

#include "app/run/launch_source.h"
#include "gpu/capture/format/capture.h"

namespace gridlens::run {

std::shared_ptr<LaunchSource> captured_source(std::shared_ptr<const capture::Capture> run, const Tools& tools);

}  // namespace gridlens::run
