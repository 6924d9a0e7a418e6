// The part of the TaintTracker that follows values through memory.
#include "gpu/sim/stack.h"
#include "gpu/sim/trackers/taint_tracker.h"

namespace gridlens::sim {
namespace {

/// The bits of a word of TaintMemory that a range of at most 4 bytes covers.
u32 bits_in_word(i64 offset, u32 bytes) {
    return static_cast<u32>(bits_of({.bytes = static_cast<u8>(bytes)}, ~u64{0}))
           << 8 * (offset % TaintMemory::word_bytes);
}

}  // namespace

TaintTracker::Place TaintTracker::place_of(u64 address, u32 bytes) const {
    address = machine_.in_window(address);
    Place place = {machine_.array_at(address), offset_in_window(address), bytes};
    if (is_stack(place)) {
        const StackRange range = stack_range(*context_, place.offset);
        place.offset = stack_offset_of(place.offset);
        if (!range.holds(place.offset, bytes)) return {range.array, place.offset - range.begin, bytes};
    } else if (place.offset < 0 || static_cast<u64>(place.offset) + bytes > machine_.arrays()[place.array].bytes) {
        return place;
    }
    place.done = place.offset % bytes == 0;
    return place;
}

TaintMemory* TaintTracker::memory_at(u32 lane, const Place& place) {
    if (!place.done) return nullptr;
    if (is_stack(place)) return &warp().stacks[lane];
    if (machine_.arrays()[place.array].space == MemorySpace::Constant) return nullptr;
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
            if (context_->warp.stack_set[lane][offset + byte] == std::byte{}) bits &= ~bits_in_word(offset + byte, 1);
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
    if (const Label steered = registers_->steered[lane]; steered != 0) value = {~u64{0}, merged(value.label, steered)};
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
    const Array& array = machine_.arrays()[place.array];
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
        u64 address = context_->get(op.address, lane) + op.offset;
        if (op.space == ptx::Space::Shared) address = shared_to_generic(address);
        if (op.space == ptx::Space::Local) address = local_to_generic(address);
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
    clean(op_->to[0]);
    const std::optional<std::vector<PrintArgument>>& arguments = frame_->routine->print_arguments[op_->target];
    for (const u32 lane : EachLane(arguments ? lanes_ : 0)) {
        for (const PrintArgument& argument : *arguments) {
            const Place place = place_of(context_->get(op_->from[1], lane) + argument.offset, argument.type.bytes);
            if (const Taint taint = load(lane, place)) used(lane, UnsetUse::Print, taint.label);
        }
    }
}

}  // namespace gridlens::sim
