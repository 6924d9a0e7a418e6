// Brings a capture that an earlier Gridlens stored up to what the present format holds.
#pragma once

#include "gpu/capture/format/capture.h"

namespace gridlens::capture {

/// `capture` has been read from a file of format `version`, and has passed its checks.
void migrate(Capture& capture, u32 version);

}  // namespace gridlens::capture
