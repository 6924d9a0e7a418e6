#include "gpu/check/access_patterns.h"

#include <cstring>
#include <utility>

namespace gridlens::check {
namespace {

/// With a constant size, a comparison is one instruction.
bool same_bytes(const std::byte* a, const std::byte* b, u32 bytes) {
    return (bytes == 4 ? std::memcmp(a, b, 4) : std::memcmp(a, b, bytes)) == 0;
}

}  // namespace

u32 lanes_that_change(const WarpAccess& access) {
    if (access.operation == Operation::Read) return 0;
    u32 lanes = 0;
    for (const u32 lane : EachLane(access.done)) {
        const u64 at = u64{lane} * access.bytes;
        lanes |= same_bytes(access.before + at, access.values + at, access.bytes) ? 0 : 1U << lane;
    }
    return lanes;
}

bool RepeatFilter::is_repeated(const WarpPlace& warp, const WarpAccess& access, u32 stamp) {
    const i64 offset = access.offsets[first_lane(access.done)];
    const Key key = {offset, warp.first_thread, access.done, access.line, stamp, access.bytes, access.atomic()};
    if (std::exchange(key_, key) != key) {
        times_ = 0;
        return false;
    }
    const u32 changed = lanes_that_change(access);
    if (std::exchange(changed_, changed) != changed || offsets_ != access.offsets) {
        offsets_ = access.offsets;
        times_ = 0;
    }
    // A cell's flags only ever get set, and two rounds set all that any number would.
    if (times_ == 2) return true;
    ++times_;
    return false;
}

u32 representative_lanes(const WarpAccess& access) {
    const u32 first = first_lane(access.done), last = std::bit_width(access.done) - 1;
    if (access.offsets[first] != access.offsets[last] || access.atomic()) return access.done;
    const bool reads = access.operation == Operation::Read;
    const auto value = [&access](u32 lane) { return access.values + u64{lane} * access.bytes; };
    for (const u32 lane : EachLane(access.done)) {
        if (access.offsets[lane] != access.offsets[first] ||
            (!reads && !same_bytes(value(lane), value(first), access.bytes)))
            return access.done;
    }
    const u32 rest = access.done & (access.done - 1);
    return 1U << first | (rest & (0U - rest)) | 1U << last;
}

}  // namespace gridlens::check
