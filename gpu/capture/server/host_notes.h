// Host code that is legal, and often not what was meant: a memset's value, an unread output, an ignored pitch.
#pragma once

#include "gpu/capture/server/session.h"

namespace gridlens::capture {

/// After the latest launch has run, for which the allocation was that buffer.
void note_launch_use(Session& session, Allocation& allocation, const LaunchSummary& whole, std::size_t buffer);
/// A copy or host code reads the allocation.
void note_output_read(Session& session, Allocation& allocation);
/// The copy or the fill that is being served writes or reads these rows of it.
void note_rows_use(Session& session, Allocation& allocation, Rows rows, Extent extent, bool writes);

/// At its free, or at the program's end. It may give a cause to the allocation's findings so far.
void conclude_notes(Session& session, const Allocation& allocation);

}  // namespace gridlens::capture
