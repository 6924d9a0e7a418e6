// The launches that a scene writes out: its code is compiled, and all of them run as one job.
#pragma once

#include "app/run/launch_source.h"

namespace gridlens::run {

/// The source keeps what it has compiled, so it serves one scene.
std::shared_ptr<LaunchSource> written_source(const Tools& tools);

}  // namespace gridlens::run
