#include "gpu/sim/ops/stack_rows.h"

#include "gpu/sim/decode/decoder.h"
#include "gpu/sim/stack.h"

namespace gridlens::sim {
namespace {

/// Where the running lanes are in their stacks.
struct StackOffsets {
    u32 common = 0;  ///< if they are all at one offset
    bool differ = false;
    Row<u32> each;  ///< only if they differ
};

/// `data` is the op's `to` or its `from`.
[[gnu::always_inline]] inline bool find_stack_offsets(const Op& op, const std::array<Ref, 4>& data,
                                                      const OpContext& context, StackOffsets& offsets) {
    if (op.address.width != Width::Wide || op.space == ptx::Space::Shared || op.variant != 0 || op.type.bytes < 4)
        return false;
    const u64 window = (op.space == ptx::Space::Local ? local_origin : window_origin(local_window)) - op.offset;
    const u32 lanes = context.lanes;
    const u64 address = context.get(op.address, first_lane(lanes)), tagged = address - window;
    if (tagged >= tag_bits(most_local_arrays + 1) || !context.executor.code().has_short_ways) return false;
    for (u32 part = 0; part < op.count; ++part) {
        if (data[part].width != width_of(op.type)) return false;
    }
    const StackRange range = stack_range(context, static_cast<i64>(tagged));
    const u32 bytes = u32{op.type.bytes} * op.count;
    const auto fits = [&](i64 offset) { return range.holds(offset, bytes) && (offset & (bytes - 1)) == 0; };
    const i64 first = stack_offset_of(static_cast<i64>(tagged));
    if (!fits(first)) return false;
    offsets.common = static_cast<u32>(first);

    const u32* const halves = context.words(op.address);
    const auto low = static_cast<u32>(address), high = static_cast<u32>(address >> 32);
    u32 differences = 0;
    for (std::size_t lane = 0; lane < warp_size; ++lane)
        differences |= ((halves[2 * lane] ^ low) | (halves[2 * lane + 1] ^ high)) &
                       check::lane_mask(lanes, static_cast<u32>(lane));
    offsets.differ = differences != 0;
    for (const u32 lane : EachLane(offsets.differ ? lanes : 0)) {
        const u64 offset = context.get(op.address, lane) - address + first;
        if (offset >= most_stack_bytes || !fits(static_cast<i64>(offset))) return false;
        offsets.each[lane] = static_cast<u32>(offset);
    }
    return true;
}

GRIDLENS_VECTOR_CLONES bool load_stack_rows(const Op& op, OpContext& context) {
    StackOffsets offsets;
    if (!find_stack_offsets(op, op.to, context, offsets)) return false;
    LocalMemory& stack = context.warp.stack;
    const u32 lanes = context.lanes, size = op.type.bytes, bytes = size * op.count;
    u32 set = offsets.differ ? 0 : stack.lanes_set(offsets.common, bytes);
    for (const u32 lane : EachLane(offsets.differ ? lanes : 0))
        set |= stack.lanes_set(offsets.each[lane], bytes) & 1U << lane;
    const auto words_at = [&](u32 skip, Row<u32>& room) {
        for (const u32 lane : EachLane(offsets.differ ? lanes : 0))
            room[lane] = stack.row(offsets.each[lane] + skip)[lane];
        return offsets.differ ? room.data() : stack.row(offsets.common + skip);
    };
    for (u32 part = 0; part < op.count; ++part) {
        Row<u32> low_room, high_room;
        const u32* const low = words_at(part * size, low_room);
        if (size == LocalMemory::word_bytes) {
            context.put<u32>(op.to[part], low);
            continue;
        }
        const u32* const high = words_at(part * size + LocalMemory::word_bytes, high_room);
        Row<u64> row;
        for (u32 lane = 0; lane < warp_size; ++lane) row[lane] = low[lane] | u64{high[lane]} << 32;
        context.put<u64>(op.to[part], row.data());
    }
    if ((lanes & ~set) != 0) context.executor.report_unset(context.warp);
    return true;
}

GRIDLENS_VECTOR_CLONES bool store_stack_rows(const Op& op, OpContext& context) {
    StackOffsets offsets;
    if (!find_stack_offsets(op, op.from, context, offsets)) return false;
    LocalMemory& stack = context.warp.stack;
    const u32 lanes = context.lanes, size = op.type.bytes, bytes = size * op.count;
    for (u32 skip = 0; skip < bytes; skip += LocalMemory::word_bytes) {
        const u32* const from = context.words(op.from[skip >> std::countr_zero(size)]);
        Row<u32> words;
        if (size == LocalMemory::word_bytes) {
            copy_row<u32>(words.data(), from);
        } else {
            Row<u64> wide;
            copy_row<u64>(wide.data(), from);
            for (u32 lane = 0; lane < warp_size; ++lane) words[lane] = static_cast<u32>(wide[lane] >> skip % 8 * 8);
        }
        for (const u32 lane : EachLane(offsets.differ ? lanes : 0))
            stack.row(offsets.each[lane] + skip)[lane] = words[lane];
        if (offsets.differ) continue;
        u32* const row = stack.row(offsets.common + skip);
        for (u32 lane = 0; lane < warp_size; ++lane)
            row[lane] ^= (row[lane] ^ words[lane]) & check::lane_mask(lanes, lane);
    }
    if (!offsets.differ) stack.note_set(lanes, offsets.common, bytes);
    for (const u32 lane : EachLane(offsets.differ ? lanes : 0)) stack.note_set(1U << lane, offsets.each[lane], bytes);
    return true;
}

}  // namespace

bool load_from_stack(const Op& op, OpContext& context) { return load_stack_rows(op, context); }
bool store_on_stack(const Op& op, OpContext& context) { return store_stack_rows(op, context); }

}  // namespace gridlens::sim
