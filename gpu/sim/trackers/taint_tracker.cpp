// The part of the TaintTracker that follows registers, calls and meetings. taint_accesses.cpp has the rest.
#include "gpu/sim/trackers/taint_tracker.h"

#include "gpu/sim/launches.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {

TaintTracker::TaintTracker(const LaunchStart& start)
    : memory_(start.memory), machine_(start.job, start.launch, memory_, Detail::Tracked), global_(start.memory.size()) {
    machine_.tracker = this;
    machine_.listeners = {this};
}

bool TaintTracker::run(u64 first, u64 end, Control& control) {
    run_blocks(machine_, first, end, control);
    return !machine_.halted();
}

void TaintTracker::block_begins(u32 slot) {
    blocks_.resize(std::max<std::size_t>(blocks_.size(), slot + 1));
    // A stack keeps what an earlier block left, since a load from it only gives the taint of bytes that are set.
    blocks_[slot].warps.resize(machine_.blocks()[slot].warps.size());
    blocks_[slot].shared.clear();
    blocks_[slot].shared.resize(machine_.code().shared.size());
}

void TaintTracker::select(const Op& op, Context& context) {
    op_ = &op;
    context_ = &context;
    lanes_ = context.lanes;
    if (frame_ != context.frame) registers_ = &frames_[frame_ = context.frame];
}

u32 TaintTracker::tainted_lanes(Ref ref) const {
    return ref && ref.bank == Bank::Frame ? registers_->lanes[frame_->routine->register_numbers[ref.word]] : 0;
}

Taint TaintTracker::taint_of(Ref ref, u32 lane) const {
    return has_lane(tainted_lanes(ref), lane) ? registers_->values[frame_->routine->register_numbers[ref.word]][lane]
                                              : Taint();
}

void TaintTracker::set_taint(Ref ref, u32 lane, Taint taint) {
    if (!ref) return;
    const u32 number = frame_->routine->register_numbers[ref.word];
    taint.bits &= ref.width == Width::Wide ? ~u64{0} : ref.width == Width::Narrow ? 0xffffffff : 1;
    registers_->lanes[number] &= ~(1U << lane);
    if (!taint) return;
    registers_->lanes[number] |= 1U << lane;
    if (number >= registers_->values.size()) registers_->values.resize(frame_->routine->registers);
    registers_->values[number][lane] = taint;
}

void TaintTracker::clean(Ref ref) {
    if (ref) registers_->lanes[frame_->routine->register_numbers[ref.word]] &= ~lanes_;
}

void TaintTracker::decide(u32 lane, UnsetUse use, Label label) {
    if (!frame_->routine->is_library) return used(lane, use, label);
    registers_->steered[lane] = merged(registers_->steered[lane], label);
}

void TaintTracker::decide(Ref ref, UnsetUse use) {
    for (const u32 lane : EachLane(lanes_ & tainted_lanes(ref))) decide(lane, use, taint_of(ref, lane).label);
}

void TaintTracker::observe(TaintRule rule, const Op& op, Context& context) {
    if (reached_limit() && !machine_.halted()) machine_.stop();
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
            clean(op.to[0]);
            break;
        case TaintRule::Meet:
            for (const u32 lane : EachLane(lanes_)) {
                warp().brought[lane] = taint_of(op.from[0], lane);
                if (const Taint mask = taint_of(op.address, lane)) used(lane, UnsetUse::Branch, mask.label);
            }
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
    for (const Ref ref : op.to) {
        if (ref) registers_->lanes[frame_->routine->register_numbers[ref.word]] &= ~lanes_ | tainted;
    }
    calculated();
}

void TaintTracker::copy_slots(const Frame& from, std::span<const Slot> sources, const Frame& to,
                              std::span<const Slot> results) {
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
    if (const Frame* const caller = frame_->caller) {
        copy_slots(*caller, frame_->call->arguments, *frame_, routine.parameters);
        if (routine.is_library) registers_->steered = frames_[caller].steered;
    }
    entered();
}

void TaintTracker::leave() {
    if (frame_->caller == nullptr) return;
    for (const u32 lane : EachLane(frame_->routine->is_library ? lanes_ : 0)) {
        if (registers_->steered[lane] == 0) continue;
        for (const Slot& slot : frame_->routine->results) {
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

void TaintTracker::observe_meeting(const Op& op, Context& context) {
    select(op, context);
    clean(op.to[1]);
    if (!op.to[0]) return;
    if (op.source->opcode == "shfl") return shuffle();
    const Meeting& meeting = context.warp.meeting;
    const bool is_ballot = op.source->has("ballot");
    Taint result;
    u32 members = 0;
    for (const u32 lane : EachLane(lanes_)) {
        if (const u32 own = meeting.members[lane] & meeting.present; std::exchange(members, own) != own) {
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

}  // namespace gridlens::sim
