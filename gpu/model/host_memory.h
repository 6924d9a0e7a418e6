// What the two memories hold: which bytes are set, which are out of date, and where managed pages lie.
#pragma once

#include "gpu/findings/finding.h"
#include "gpu/model/host_schedule.h"

namespace gridlens::model::host {

enum class Freshness : u8 {
    Blank,
    Current,
    Stale,     ///< it is a copy, or was copied, and the other has been rewritten since
    Changing,  ///< a copy or a kernel is writing it
};

struct MemoryRange {
    u64 first = 0, end = 0;  ///< bytes
    Freshness freshness = Freshness::Blank;
    PageLocation side = PageLocation::Nowhere;  ///< of managed memory, which has no Freshness but Blank and Current
};

struct ArrayState {
    u32 array = 0;
    std::vector<MemoryRange> ranges;
};

/// The arrays that exist at that time, in order.
std::vector<ArrayState> memories_at(const Program& program, const Schedule& schedule, u64 time, Control& control);

/// A finding for each call that would not get the values that the launches really ran with, or really left.
std::map<std::size_t, findings::Finding> stale_uses(const Program& program, Control& control);

}  // namespace gridlens::model::host
