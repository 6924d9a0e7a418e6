// What lanes do together: shuffles, votes, matches, reductions and barriers. An op with Flow::Collective has its member
// mask in `address` and the value that it brings in `from[0]`; its handler runs once the members are all there.
#include <algorithm>

#include "gpu/sim/barriers.h"
#include "gpu/sim/executor.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

u32 members_of(const Collective& collective, u32 lane) { return collective.members[lane] & collective.present; }

u32 lanes_with(const Collective& collective, u32 among, u64 value) {
    u32 lanes = 0;
    for (const u32 lane : EachLane(among)) lanes |= collective.values[lane] == value ? 1U << lane : 0;
    return lanes;
}

enum Shuffle : u8 { Up, Down, Butterfly, Index };

/// `packed` has the width of a segment and the last lane in it. The answer is below 0 if it is out of range.
[[gnu::always_inline]] inline i32 lane_to_read(u8 kind, u32 lane, u32 distance, u32 packed) {
    const auto own = static_cast<i32>(lane), by = static_cast<i32>(distance & 31),
               segment = static_cast<i32>(packed >> 8 & 31);
    const i32 limit = (own & segment) | (static_cast<i32>(packed & 31) & ~segment);
    // Vector code has no branches.
    const auto when = [kind](Shuffle wanted, i32 value) { return value & -i32{kind == wanted}; };
    const i32 source = when(Up, own - by) | when(Down, own + by) | when(Butterfly, own ^ by) |
                       when(Index, (own & segment) | (by & ~segment));
    return source | (limit - source + when(Up, 2 * (source - limit))) >> 31;
}

void shuffle(const Op& op, OpContext& context) {
    if (context.executor.debugger != nullptr) context.executor.debugger->shuffling(op, context);
    bool unset = false;
    for (const u32 lane : EachLane(context.lanes)) {
        const ShuffleSource source = shuffle_source(op, context, lane);
        context.set(op.to[0], lane, source.takes_part ? context.warp.collective.values[source.lane] : 0);
        context.set(op.to[1], lane, source.in_range ? 1 : 0);
        unset |= !source.takes_part;
    }
    if (unset) context.executor.report_unset(context.warp);
}

enum VoteMode : u8 { All, Any, Uniform, Ballot };

u32 vote_answer(const Op& op, u32 members, u32 ayes) {
    return std::array<u32, 4>{ayes == members, ayes != 0, ayes == members || ayes == 0, ayes}[op.variant];
}

void vote(const Op& op, OpContext& context) {
    const Collective& collective = context.warp.collective;
    const u32 all_for = lanes_with(collective, collective.present, 1);
    for (const u32 lane : EachLane(context.lanes)) {
        const u32 members = members_of(collective, lane);
        context.set(op.to[0], lane, vote_answer(op, members, all_for & members));
    }
}

void match(const Op& op, OpContext& context) {
    const Collective& collective = context.warp.collective;
    for (const u32 lane : EachLane(context.lanes)) {
        const u32 members = members_of(collective, lane),
                  alike = lanes_with(collective, members, collective.values[lane]);
        context.set(op.to[0], lane, op.variant == Any || alike == members ? alike : 0);
        context.set(op.to[1], lane, alike == members ? 1 : 0);
    }
}

void reduce_lanes(const Op& op, OpContext& context) {
    const Collective& collective = context.warp.collective;
    for (u32 left = context.lanes; left != 0;) {
        const u32 members = members_of(collective, first_lane(left));
        // Values of 32 bits were extended by their type, so they compare rightly as signed.
        auto total = static_cast<i64>(collective.values[first_lane(members)]);
        for (const u32 lane : EachLane(members & (members - 1))) {
            const auto next = static_cast<i64>(collective.values[lane]);
            total = std::array{total + next, std::min(total, next), std::max(total, next),
                               total & next, total | next,          total ^ next}[op.variant];
        }
        for (const u32 lane : EachLane(left & members)) context.set(op.to[0], lane, total);
        left &= ~members;
    }
}

void sync_warp(const Op& /*op*/, OpContext& context) {
    for (u32 left = context.lanes; left != 0;) {
        const u32 members = members_of(context.warp.collective, first_lane(left));
        for (Listener* listener : context.executor.listeners) listener->lanes_synced(context.warp.place, members);
        left &= ~members;
    }
}

/// Whether the running lanes all name the same members, and are all of those that have not exited.
[[gnu::always_inline]] inline bool are_the_members(const Op& op, const OpContext& context) {
    const u32* const masks = context.words(op.address);
    const u32 lanes = context.lanes, live = context.warp.live;
    u32 differences = 0;
    for (u32 lane = 0; lane < warp_size; ++lane) differences |= (masks[lane] ^ lanes) & check::lane_mask(lanes, lane);
    return (differences & live) == 0;
}

bool any_at_once(const Op& op, OpContext& context) {
    if (!are_the_members(op, context)) return false;
    join_collective(op, context);
    op.run(op, context);
    context.warp.collective.present = 0;
    return true;
}

bool vote_at_once(const Op& op, OpContext& context) {
    if (!are_the_members(op, context)) return false;
    context.fill(op.to[0], vote_answer(op, context.lanes, context.lanes & context.predicate(op.from[0])));
    return true;
}

GRIDLENS_VECTOR_CLONES bool shuffle_at_once(const Op& op, OpContext& context) {
    if (!are_the_members(op, context)) return false;
    const u32 *const distances = context.words(op.from[1]), *const packed = context.words(op.from[2]);
    const u8 kind = op.variant;
    Row<u32> sources, values;
    for (u32 lane = 0; lane < warp_size; ++lane) {
        const i32 found = lane_to_read(kind, lane, distances[lane], packed[lane]);
        sources[lane] = (found & ~(found >> 31)) | (lane & found >> 31);
    }
    const u32* const brought = context.words(op.from[0]);
#pragma GCC unroll 32
    for (u32 lane = 0; lane < warp_size; ++lane) values[lane] = brought[sources[lane]];
    bool unset = false;
    for (const u32 lane : EachLane(context.lanes == ~0U ? 0 : context.lanes)) {
        if (has_lane(context.lanes, sources[lane])) continue;
        values[lane] = 0;
        unset = true;
    }
    context.put<u32>(op.to[0], values.data());
    if (unset) context.executor.report_unset(context.warp);
    return true;
}

void active_mask(const Op& op, OpContext& context) { context.fill(op.to[0], context.lanes); }

void decode_warp_collective(Decoder& decoder, Handler run, u8 variant, std::string_view sources) {
    require(decoder.take("sync"));
    Op op = {.run = run, .flow = Flow::Collective, .type = decoder.take_type(), .variant = variant};
    set_operands(decoder, op, sources);
    op.address = op.from[sources.size() - 1];
    decoder.emit(op);
}

/// `from` has the barrier's number, how many threads it waits for if not all, and the predicate of a reduction.
void decode_barrier(Decoder& decoder) {
    decoder.ignore({"cta", "aligned"});
    if (decoder.take("warp")) {
        require(decoder.take("sync"));
        const Ref members = decoder.source(decoder.operand(0), b32_type);
        return decoder.emit({.run = sync_warp, .flow = Flow::Collective, .address = members});
    }
    Op op = {.flow = Flow::Barrier};
    std::span<const ptx::Operand> operands = decoder.instruction().operands;
    if (decoder.take("red")) {
        op.variant = static_cast<u8>(decoder.require_one({"popc", "and", "or"}) + 1);
        require(operands.size() >= 3);
        decoder.take_type();
        op.from[2] = decoder.source(operands.back(), predicate_type);
        op.to[0] = decoder.destination(operands.front());
        operands = operands.subspan(1, operands.size() - 2);
    } else {
        require(decoder.take("sync"));
    }
    require(operands.size() == 1 || operands.size() == 2);
    for (std::size_t at = 0; at < operands.size(); ++at) op.from[at] = decoder.source(operands[at], b32_type);
    decoder.emit(op);
}

void decode_shfl(Decoder& decoder) {
    decode_warp_collective(decoder, shuffle, decoder.require_one({"up", "down", "bfly", "idx"}), "tuuu");
}

void decode_vote(Decoder& decoder) {
    decode_warp_collective(decoder, vote, decoder.require_one({"all", "any", "uni", "ballot"}), "pu");
}

void decode_match(Decoder& decoder) {
    decode_warp_collective(decoder, match, decoder.require_one({"all", "any"}), "tu");
}

void decode_redux(Decoder& decoder) {
    require(decoder.instruction().has_any({"u32", "s32", "b32"}));
    decode_warp_collective(decoder, reduce_lanes, decoder.require_one({"add", "min", "max", "and", "or", "xor"}), "tu");
}

void decode_activemask(Decoder& decoder) {
    emit_with_operands(decoder, {.run = active_mask, .type = decoder.take_type()}, "");
}

}  // namespace

ShuffleSource shuffle_source(const Op& op, const OpContext& context, u32 lane) {
    const i32 found = lane_to_read(op.variant, lane, static_cast<u32>(context.get(op.from[1], lane)),
                                   static_cast<u32>(context.get(op.from[2], lane)));
    const bool in_range = found >= 0;
    const u32 source = in_range ? static_cast<u32>(found) : lane;
    return {source, in_range, has_lane(members_of(context.warp.collective, lane), source)};
}

decltype(Op::run_at_once) at_once_handler(const Op& op) {
    const auto is_narrow = [](Ref ref) { return ref.width == Width::Narrow; };
    if (!is_narrow(op.address)) return nullptr;
    if (op.run == shuffle && op.type.bytes == 4 && is_narrow(op.to[0]) && !op.to[1] &&
        std::ranges::all_of(op.from, is_narrow))
        return shuffle_at_once;
    return op.run == vote && op.from[0].width == Width::Bit && (op.to[0].width != Width::Bit || op.variant != Ballot)
               ? vote_at_once
               : any_at_once;
}

OpcodeTable collective_opcodes() {
    return {{"bar", decode_barrier},
            {"barrier", decode_barrier},
            {"shfl", decode_shfl},
            {"vote", decode_vote},
            {"match", decode_match},
            {"redux", decode_redux},
            {"activemask", decode_activemask}};
}

}  // namespace gridlens::sim
