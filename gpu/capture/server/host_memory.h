// Managed and pinned memory lies in the program, and a launch runs on a copy of it. Only the pages that differ change
// on either side, so launches share the rest.
#pragma once

#include "gpu/capture/server/allocations.h"
#include "gpu/capture/server/child.h"

namespace gridlens::capture {

/// Brings an allocation's contents up to date with what host code has written. Libraries and system calls write without
/// hooks, so this compares all of it. It does nothing for memory on the device.
void fetch(Child& child, Allocation& allocation);

/// Gives an allocation the contents that a launch has left. It was fetched for that launch.
void put_back(Child& child, Allocation& allocation, const std::shared_ptr<const Store>& contents);

}  // namespace gridlens::capture
