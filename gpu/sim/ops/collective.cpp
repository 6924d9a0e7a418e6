// What lanes do together: shuffles, votes, matches, reductions and barriers. An op with Flow::Collective has its member
// mask in `address` and the value that it brings in `from[0]`; its handler runs once the members are all there.
#include <algorithm>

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

void vote(const Op& op, OpContext& context) {
    const Collective& collective = context.warp.collective;
    const u32 all_for = lanes_with(collective, collective.present, 1);
    for (const u32 lane : EachLane(context.lanes)) {
        const u32 members = members_of(collective, lane), ayes = all_for & members;
        const std::array<u32, 4> answers = {ayes == members, ayes != 0, ayes == members || ayes == 0, ayes};
        context.set(op.to[0], lane, answers[op.variant]);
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
    const auto own = static_cast<i32>(lane);
    const auto by = static_cast<i32>(context.get(op.from[1], lane) & 31);
    const u64 packed = context.get(op.from[2], lane);
    const auto segment = static_cast<i32>(packed >> 8 & 31);
    const i32 limit = (own & segment) | (static_cast<i32>(packed & 31) & ~segment);
    const std::array sources = {own - by, own + by, own ^ by, (own & segment) | (by & ~segment)};
    const bool in_range = op.variant == Up ? sources[Up] >= limit : sources[op.variant] <= limit;
    const auto source = static_cast<u32>(in_range ? sources[op.variant] : own);
    return {source, in_range, has_lane(members_of(context.warp.collective, lane), source)};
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
