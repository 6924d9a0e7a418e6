// What must hold of a capture that was read from a file. The checksum shows only that the bytes are those that someone
// wrote, and the rest of Gridlens trusts a capture as it does a run of its own.
#pragma once

#include "gpu/capture/format/capture.h"

namespace gridlens::capture {

/// Gives units and jobs the programs that they lack, and makes sure that every number leads somewhere and that the
/// launches fit their kernels. Throws Damaged; or Unsupported, for PTX that cannot be read.
void complete(Capture& capture);

}  // namespace gridlens::capture
