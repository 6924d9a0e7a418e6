// Which bytes of an allocation are set, and which hold unset values that a kernel has stored. Such a value becomes a
// finding when the host gets it.
#pragma once

#include "gpu/capture/server/reach.h"

namespace gridlens::capture {

/// Something has given these bytes values.
void mark_set(Allocation& allocation, u64 first, u64 bytes);
/// These bytes have been copied from another allocation, with whatever is unset in them.
void copy_set_bytes(Allocation& to, u64 to_first, const Allocation& from, u64 from_first, u64 bytes);
/// A call that was to set or use it has failed, and has its finding. What follows from that gets none.
void excuse(Allocation& allocation);

void note_host_write(Allocation& allocation, u64 first, u64 bytes);
void note_host_read(Session& session, Allocation& allocation, u64 first, u64 bytes);

/// Libraries and system calls write managed and pinned memory without hooks. If there is a sign of that in these bytes,
/// the whole allocation counts as set. Call this before Gridlens reads them.
void find_unseen_writes(Session& session, Allocation& allocation, u64 first, u64 bytes);
/// GCC has no hook where a function returns a struct straight into memory, as in `p[i].v = make_float3(0, 0, 0)`. So in
/// memory that may hold structs, a gap of a member's size between bytes that host code wrote counts as set.
void fill_member_gaps(Allocation& allocation, u64 first, u64 bytes);

/// After a launch: puts into words the unset values that it has stored. `kept` is its job, if launches are kept.
void word_stored_values(Session& session, const Reach& reach, const Record& record,
                        const std::shared_ptr<const Job>& kept);
/// The host gets these bytes, by the call that is being served.
void report_stored_values(Session& session, const Allocation& allocation, u64 first, u64 bytes);

}  // namespace gridlens::capture
