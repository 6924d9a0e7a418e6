#include "gpu/check/access_patterns.h"

#include <utility>

namespace gridlens::check {

RowAccess narrowed(const WarpAccess& access) {
    const int shift = std::countr_zero(access.bytes);
    const auto is_even = [&access](i64 stride) {
        return access.done == ~0U && has_stride(access, 0, stride) && has_stride(access, half_lanes, stride);
    };
    RowAccess row;
    const auto idle = static_cast<u32>(access.offsets[first_lane(access.done)] >> shift);
    for (u32 lane = 0; lane < warp_size; ++lane) {
        const u32 runs = lane_mask(access.done, lane);
        row.places[lane] = (static_cast<u32>(static_cast<u64>(access.offsets[lane]) >> shift) & runs) | (idle & ~runs);
    }
    row.array = access.array;
    row.bytes = access.bytes;
    row.line = access.line;
    row.lanes = access.done;
    row.operation = access.operation;
    row.spacing = access.adjacent || is_even(access.bytes) ? Spacing::Adjacent
                  : is_even(0)                             ? Spacing::Same
                                                           : Spacing::Scattered;
    row.instruction = access.instruction;
    row.values = access.values;
    row.before = access.before;
    return row;
}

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
