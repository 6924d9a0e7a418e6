#include "gpu/sim/trackers/taint_tracker.h"

#include "gpu/sim/launches.h"
#include "gpu/sim/ops/opcodes.h"
#include "gpu/sim/stack.h"

namespace gridlens::sim {
namespace {

/// The bits of a word of TaintMemory that a range of at most 4 bytes covers.
u32 bits_in_word(i64 offset, u32 bytes) {
    return static_cast<u32>(bits_of({.bytes = static_cast<u8>(bytes)}, ~u64{0}))
           << 8 * (offset % TaintMemory::word_bytes);
}

}  // namespace

TaintTracker::TaintTracker(const LaunchStart& start, u64 most_work, Debugger* debugger)
    : memory_(start.memory),
      executor_(start.job, start.launch, memory_, debugger != nullptr ? DecodeMode::TrackedDebug : DecodeMode::Tracked),
      most_work_(most_work),
      global_(start.memory.size()) {
    executor_.tracker = this;
    executor_.debugger = debugger;
    executor_.listeners = {this};
}

bool TaintTracker::run(u64 first, u64 end, Control& control) {
    run_blocks(executor_, first, end, control);
    return !executor_.halted();
}

void TaintTracker::block_begins(u32 slot) {
    blocks_.resize(std::max<std::size_t>(blocks_.size(), slot + 1));
    // A stack keeps what an earlier block left, since a load from it only gives the taint of bytes that are set.
    blocks_[slot].warps.resize(executor_.blocks()[slot].warps.size());
    blocks_[slot].shared.clear();
    blocks_[slot].shared.resize(executor_.code().shared.size());
}

void TaintTracker::select(const Op& op, OpContext& context) {
    op_ = &op;
    context_ = &context;
    lanes_ = context.lanes;
    select_frame(context.frame);
}

Row<Taint>& TaintTracker::row_to_fill(Ref ref, u32 lanes) {
    const u32 number = number_of(ref);
    registers_->lanes[number] |= lanes;
    if (registers_->values.size() < frame_->routine->registers) registers_->values.resize(frame_->routine->registers);
    return registers_->values[number];
}

void TaintTracker::set_taint(Ref ref, u32 lane, Taint taint) {
    if (!ref) return;
    taint.bits &= bits_in(ref);
    if (taint) {
        row_to_fill(ref, 1U << lane)[lane] = taint;
    } else {
        clean(ref, 1U << lane);
    }
}

void TaintTracker::clean(Ref ref, u32 lanes) {
    if (ref) registers_->lanes[number_of(ref)] &= ~lanes;
}

void TaintTracker::decide(u32 lane, UnsetUse use, Label label) {
    if (!frame_->routine->is_library) return used(lane, use, label);
    registers_->steered[lane] = merged(registers_->steered[lane], label);
}

void TaintTracker::decide(Ref ref, UnsetUse use) {
    for (const u32 lane : EachLane(lanes_ & tainted_lanes(ref))) decide(lane, use, taint_of(ref, lane).label);
}

void TaintTracker::observe(TaintRule rule, const Op& op, OpContext& context) {
    if (reached_limit() && !executor_.halted()) executor_.stop();
    select(op, context);
    if (rule == TaintRule::Enter) return enter();
    if (op.guard) {
        decide(op.guard, UnsetUse::Branch);
        lanes_ &= context.predicate(op.guard);
    }
    switch (rule) {
        case TaintRule::None: break;
        case TaintRule::Return: leave(); break;
        case TaintRule::Load:
        case TaintRule::Store:
        case TaintRule::Atomic: access(rule); break;
        case TaintRule::Print: print(); break;
        case TaintRule::Call: decide(op.address, UnsetUse::Address); break;
        case TaintRule::Barrier:
            decide(op.from[2], UnsetUse::Branch);
            clean(op.to[0], lanes_);
            break;
        case TaintRule::Collective:
            for (const u32 lane : EachLane(lanes_)) {
                warp().brought[lane] = taint_of(op.from[0], lane);
                if (const Taint mask = taint_of(op.address, lane)) used(lane, UnsetUse::Branch, mask.label);
            }
            arrived();
            break;
        default: calculate(rule);
    }
}

void TaintTracker::calculate(TaintRule rule) {
    const Op& op = *op_;
    u32 tainted = 0;
    for (const Ref ref : op.from) tainted |= tainted_lanes(ref) & lanes_;
    for (const u32 lane : EachLane(tainted)) {
        std::array<Taint, 4> sources;
        for (u32 at = 0; at < sources.size(); ++at) sources[at] = taint_of(op.from[at], lane);
        const std::array<u64, 4> results = tainted_results(rule, op, *context_, lane, sources);
        Label label = 0;
        for (const Taint& source : sources) label = merged(label, source.label);
        for (u32 at = 0; at < results.size(); ++at) set_taint(op.to[at], lane, {results[at], label});
    }
    for (const Ref ref : op.to) clean(ref, lanes_ & ~tainted);
    calculated();
}

void TaintTracker::copy_slots(const CallFrame& from, std::span<const ParameterSlot> sources, const CallFrame& to,
                              std::span<const ParameterSlot> results) {
    const Registers& giver = frames_[&from];
    Registers& taker = frames_[&to];
    for (std::size_t at = 0; at < std::min(sources.size(), results.size()); ++at) {
        for (u32 row = 0; row < std::min(sources[at].rows, results[at].rows); ++row) {
            const u32 source = from.routine->register_numbers[row_of(sources[at], row).word];
            const u32 result = to.routine->register_numbers[row_of(results[at], row).word];
            const u32 tainted = giver.lanes[source] & lanes_;
            taker.lanes[result] = (taker.lanes[result] & ~lanes_) | tainted;
            if (tainted != 0 && result >= taker.values.size()) taker.values.resize(to.routine->registers);
            for (const u32 lane : EachLane(tainted)) taker.values[result][lane] = giver.values[source][lane];
        }
    }
}

void TaintTracker::enter() {
    const Routine& routine = *frame_->routine;
    registers_->lanes.assign(routine.registers, 0);
    registers_->steered = {};
    if (const CallFrame* const caller = frame_->caller) {
        copy_slots(*caller, frame_->call->arguments, *frame_, routine.parameters);
        if (routine.is_library) registers_->steered = frames_[caller].steered;
    }
    entered();
}

void TaintTracker::leave() {
    if (frame_->caller == nullptr) return;
    for (const u32 lane : EachLane(frame_->routine->is_library ? lanes_ : 0)) {
        if (registers_->steered[lane] == 0) continue;
        for (const ParameterSlot& slot : frame_->routine->results) {
            for (u32 row = 0; row < slot.rows; ++row) {
                const Ref ref = row_of(slot, row);
                set_taint(ref, lane, {~u64{0}, merged(taint_of(ref, lane).label, registers_->steered[lane])});
            }
        }
    }
    copy_slots(*frame_, frame_->routine->results, *frame_->caller, frame_->call->results);
}

void TaintTracker::shuffle() {
    for (const u32 lane : EachLane(lanes_)) {
        const ShuffleSource source = shuffle_source(*op_, *context_, lane);
        if (const Taint choice = taint_of(op_->from[1], lane); (choice.bits & 31) != 0) {
            set_taint(op_->to[0], lane, {~u64{0}, choice.label});
        } else {
            const auto value = source.takes_part ? std::optional(warp().brought[source.lane]) : std::nullopt;
            set_taint(op_->to[0], lane, shuffled(lane, source.lane, value));
        }
    }
}

void TaintTracker::observe_collective(const Op& op, OpContext& context) {
    select(op, context);
    clean(op.to[1], lanes_);
    if (!op.to[0]) return;
    if (op.source->opcode == "shfl") return shuffle();
    const Collective& collective = context.warp.collective;
    const bool is_ballot = op.source->has("ballot");
    Taint result;
    u32 members = 0;
    for (const u32 lane : EachLane(lanes_)) {
        if (const u32 own = collective.members[lane] & collective.present; std::exchange(members, own) != own) {
            result = {};
            for (const u32 member : EachLane(members)) {
                const Taint brought = warp().brought[member];
                if (brought)
                    result = {is_ballot ? result.bits | u64{1} << member : ~u64{0},
                              merged(result.label, brought.label)};
            }
        }
        set_taint(op.to[0], lane, result);
    }
}

TaintTracker::Place TaintTracker::place_of(u64 address, u32 bytes) const {
    address = executor_.arrays().in_window(address);
    Place place = {executor_.arrays().array_at(address), offset_in_window(address), bytes};
    if (is_stack(place)) {
        const StackRange range = stack_range(*context_, place.offset);
        place.offset = stack_offset_of(place.offset);
        if (!range.holds(place.offset, bytes)) return {range.array, place.offset - range.begin, bytes};
    } else if (place.offset < 0 || static_cast<u64>(place.offset) + bytes > executor_.arrays()[place.array].bytes) {
        return place;
    }
    place.done = place.offset % bytes == 0;
    return place;
}

TaintMemory* TaintTracker::memory_at(u32 lane, const Place& place) {
    if (!place.done) return nullptr;
    if (is_stack(place)) return &warp().stacks[lane];
    if (executor_.arrays()[place.array].space == MemorySpace::Constant) return nullptr;
    if (place.array < global_.size()) return &global_[place.array];
    return &blocks_[context_->warp.place.slot].shared[place.array - global_.size()];
}

Taint TaintTracker::load(u32 lane, const Place& place) {
    Taint taint;
    const TaintMemory* const memory = memory_at(lane, place);
    for (u32 at = 0; memory != nullptr && at < place.bytes; at += TaintMemory::word_bytes) {
        const i64 offset = place.offset + at;
        const TaintMemory::Word* const word = memory->find(offset);
        if (word == nullptr) continue;
        u32 bits = word->bits & bits_in_word(offset, std::min(place.bytes, TaintMemory::word_bytes));
        for (u32 byte = 0; is_stack(place) && byte < std::min(place.bytes, TaintMemory::word_bytes); ++byte) {
            if (!context_->warp.stack.is_set(lane, offset + byte)) bits &= ~bits_in_word(offset + byte, 1);
        }
        if (bits == 0) continue;
        taint = {taint.bits | u64{bits >> 8 * (offset % TaintMemory::word_bytes)} << 8 * at,
                 merged(taint.label, word->label)};
    }
    return place.done ? loaded(lane, place, taint) : taint;
}

void TaintTracker::store(u32 lane, const Place& place, Taint value) {
    TaintMemory* const memory = memory_at(lane, place);
    if (memory == nullptr) return;
    value.bits = bits_of({.bytes = static_cast<u8>(place.bytes)}, value.bits);
    if (steered(lane) != 0) value = {~u64{0}, merged(value.label, steered(lane))};
    for (u32 at = 0; at < place.bytes; at += TaintMemory::word_bytes) {
        const i64 offset = place.offset + at;
        const u32 mask = bits_in_word(offset, std::min(place.bytes, TaintMemory::word_bytes));
        const u32 bits = static_cast<u32>(value.bits >> 8 * at) << 8 * (offset % TaintMemory::word_bytes) & mask;
        if (TaintMemory::Word* const old = memory->find(offset)) old->bits &= ~mask;
        if (bits == 0) continue;
        TaintMemory::Word& word = memory->at(offset);
        word = {word.bits | bits, merged(word.bits != 0 ? word.label : 0, value.label), thread(lane), line()};
    }
    stored(lane, place, value);
}

void TaintTracker::addressed(u32 lane, const Place& place, Label label) {
    // A library function may look its argument up in a table of its own.
    const Array& array = executor_.arrays()[place.array];
    if (array.buffer || array.space == MemorySpace::Shared || op_->formula != nullptr)
        return used(lane, UnsetUse::Address, label);
    decide(lane, UnsetUse::Address, label);
}

void TaintTracker::update_atomically(u32 lane, const Place& place) {
    for (const Ref operand : op_->from) {
        if (const Taint taint = taint_of(operand, lane); bits_of(op_->type, taint.bits) != 0)
            used(lane, UnsetUse::AtomicOperand, taint.label);
    }
    // An exchange only hands the old value back.
    const Taint old = load(lane, place);
    const bool exchanges = op_->source->has("exch");
    if (old && !exchanges) used(lane, UnsetUse::AtomicTarget, old.label);
    set_taint(op_->to[0], lane, exchanges ? old : Taint());
    store(lane, place, {});
}

void TaintTracker::access(TaintRule rule) {
    const Op& op = *op_;
    for (const u32 lane : EachLane(lanes_)) {
        const u64 address = to_generic(op.space, context_->get(op.address, lane) + op.offset);
        Place place = place_of(address, op.type.bytes * op.count);
        if (const Taint taint = taint_of(op.address, lane)) addressed(lane, place, taint.label);
        place.bytes = op.type.bytes;
        for (u32 part = 0; part < op.count; ++part, place.offset += place.bytes) {
            if (rule == TaintRule::Atomic) {
                update_atomically(lane, place);
            } else if (rule == TaintRule::Store) {
                store(lane, place, taint_of(op.from[part], lane));
            } else {
                const Taint taint = load(lane, place);
                set_taint(op.to[part], lane, {extended(op.type, taint.bits), taint.label});
            }
        }
    }
}

void TaintTracker::print() {
    clean(op_->to[0], lanes_);
    const std::optional<std::vector<PrintArgument>>& arguments = frame_->routine->print_arguments[op_->target];
    for (const u32 lane : EachLane(arguments ? lanes_ : 0)) {
        for (const PrintArgument& argument : *arguments) {
            const Place place = place_of(context_->get(op_->from[1], lane) + argument.offset, argument.type.bytes);
            if (const Taint taint = load(lane, place)) used(lane, UnsetUse::Print, taint.label);
        }
    }
}

}  // namespace gridlens::sim
