// The causes of a launch's findings that only the host code around it shows.
#pragma once

#include "gpu/capture/server/reach.h"

namespace gridlens::capture {

/// Rewrites the finding if its cause lies in a pointer, a size or a pitch from the host.
void find_host_cause(const FinishedLaunch& launch, findings::Finding& finding);

}  // namespace gridlens::capture
