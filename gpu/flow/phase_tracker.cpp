#include "gpu/flow/phase_tracker.h"

#include <bit>

#include "gpu/sim/decode/annotator.h"
#include "gpu/sim/decode/basic_blocks.h"
#include "gpu/sim/replay/variables.h"

namespace gridlens::flow {
namespace {

bool is_one_value(Label label) { return label != 0 && label < union_flag; }

bool is_whole_number(const VariableValue& variable) {
    return variable.is_number && variable.text && variable.text->find_first_not_of("-0123456789") == std::string::npos;
}

/// The serial of the call with which the user's code entered the library; 0 in the user's code.
u64 library_call(const sim::CallFrame* frame) {
    u64 serial = 0;
    for (; frame != nullptr && frame->routine->is_library; frame = frame->caller) serial = frame->serial;
    return serial;
}

}  // namespace

bool PhaseTracker::pauses_at(const sim::StopPoint& point, const sim::OpContext& context) {
    stop_points_[context.frame] = point;
    ++times_[{context.warp.place.slot, context.warp.place.warp}];
    return false;
}

void PhaseTracker::calculate(sim::TaintRule rule) {
    const sim::Op& test = op();
    const bool compares = rule != sim::TaintRule::Copy && test.source != nullptr && test.source->opcode == "setp";
    const u32 comparing = compares ? lanes() & tainted_lanes(test.from[0]) & tainted_lanes(test.from[1]) : 0;
    for (const u32 lane : EachLane(comparing)) {
        const Label a = flat(taint_of(test.from[0], lane).label), b = flat(taint_of(test.from[1], lane).label);
        if (!is_one_value(a) || !is_one_value(b) || a == b) continue;
        writer().note_comparison({{a - 1, b - 1}, thread(lane), line(), phase_of(lane), time()});
    }
    if (comparing != 0) made_values();
    if (test.run == sim::run_assignment) assigned_at_[{context().frame, test.to[0].word}] = time();
    ValueTracker::calculate(rule);
}

void PhaseTracker::note_counters(u32 lane, std::optional<u32> source_line) {
    if (!writer().wants_counters(phase_of(lane), source_line)) return;
    Counters counters;
    sim::RawVariables raw;
    for (const sim::CallFrame* frame = context().frame; frame != nullptr; frame = frame->caller) {
        const auto point = stop_points_.find(frame);
        if (frame->routine->locals.empty() || point == stop_points_.end()) continue;
        read_variables(context().warp, *frame, lane, raw);
        const sim::StatementRange here = {point->second.line, point->second.statement, point->second.statement};
        for (const VariableValue& variable : variables_in(here, raw, executor())) {
            if (is_whole_number(variable)) counters.emplace(variable.name, variable.text.value_or(""));
        }
        // Data is no counter, even where all the threads have the same.
        select_frame(frame);
        for (const sim::Local& local : frame->routine->locals) {
            if (local.stack_offset || taint_of(local.copy, lane)) counters.erase(local.source->name);
        }
    }
    select_frame(context().frame);
    writer().note_counters(phase_of(lane), source_line, counters);
}

void PhaseTracker::made_values() {
    note_counters(first_lane(lanes()), line());
    note_counters(std::bit_width(lanes()) - 1, line());
}

const std::vector<sim::Ref>& PhaseTracker::registers_of(const sim::Routine& routine) {
    const auto [entry, fresh] = registers_.try_emplace(&routine);
    if (!fresh) return entry->second;
    // The rows in which calls pass their arguments are wide whatever they hold, so they say nothing of a value.
    std::vector<bool> seen = passed_registers(routine);
    for (const sim::Op& each : routine.ops) {
        for_each_result(each, [&](Ref ref) {
            if (ref.width == sim::Width::Bit || seen[ref.word]) return;
            seen[ref.word] = true;
            entry->second.push_back(ref);
        });
    }
    return entry->second;
}

/// The registers that hold what each lane brings, or hold it as one of their halves.
std::vector<PhaseTracker::Holder> PhaseTracker::holders() {
    std::vector<Holder> found;
    for (const sim::CallFrame* frame = context().frame; frame != nullptr; frame = frame->caller) {
        select_frame(frame);
        for (const Ref ref : registers_of(*frame->routine)) {
            std::array<bool, 2> halves = {true, ref.width == sim::Width::Wide};
            for (const u32 lane : EachLane(lanes())) {
                const u64 bits = lane_value(frame->words.data(), ref, lane), own = context().get(op().from[0], lane);
                const bool same = taint_of(ref, lane).label == brought()[lane].label;
                halves = {halves[0] && same && static_cast<u32>(bits) == own, halves[1] && same && bits >> 32 == own};
                if (!halves[0] && !halves[1]) break;
            }
            if (halves[0] || halves[1]) found.push_back({frame, ref});
        }
    }
    select_frame(context().frame);
    return found;
}

/// Of the variables that hold the value, the outermost. The value of `x` is also in `y` after `y = x`.
const ptx::SourceVariable* PhaseTracker::variable_in(std::span<const Holder> holders) const {
    for (const Holder& holder : holders) {
        const std::vector<sim::Local>& locals = holder.frame->routine->locals;
        if (locals.empty()) continue;
        const sim::Local* best = nullptr;
        for (const sim::Local& local : locals) {
            const auto is_copy = [&](const Holder& any) { return any.frame == holder.frame && any.ref == local.copy; };
            const bool is_set = lane_value(holder.frame->words.data(), local.is_set, first_lane(lanes())) != 0;
            if (!is_set || !local.source->type.is_scalar() || std::ranges::none_of(holders, is_copy)) continue;
            if (best == nullptr || local.scope_begin <= best->scope_begin) best = &local;
        }
        if (best != nullptr) return best->source;
    }
    return nullptr;
}

/// The array that has the shuffled variable of each thread.
u32 PhaseTracker::array_for(std::span<const Holder> holders, const Shuffle& latest, u64 call) {
    const ptx::SourceVariable* const variable = variable_in(holders);
    // A library that shuffles several times goes on with the user's variable.
    if (variable == nullptr && call != 0 && latest.call == call) return latest.array;
    const History& history = writer().history();
    ValueType type = scalar_type("int", ScalarKind::Signed, 4);
    if (variable != nullptr) {
        type = variable->type;
    } else if (const Label label = flat(brought()[first_lane(lanes())].label); label != 0) {
        const ValueType& of_operand = history.arrays()[history[writer().any_of(label)].element.array].type;
        const bool is_wide =
            std::ranges::any_of(holders, [](const Holder& any) { return any.ref.width == sim::Width::Wide; });
        if (of_operand.is_scalar() && (of_operand.bytes == 4 || (of_operand.bytes == 8 && is_wide))) type = of_operand;
    }
    const u64 threads = executor().shape().block.count();
    return writer().find_or_add_array({variable != nullptr ? variable->name : "value",
                                       MemorySpace::Local,
                                       {},
                                       type,
                                       threads * type.bytes,
                                       {threads}});
}

void PhaseTracker::arrived() {
    if (op().source->opcode != "shfl" || lanes() == 0 || !is_followed()) return;
    Shuffle& latest = latest_shuffle();
    const u64 call = library_call(context().frame);
    if (std::exchange(latest.awaits_half, false) && latest.call == call) {
        for (const u32 lane : EachLane(lanes())) brought()[lane] = {~u64{0}, latest.labels[lane]};
        return;
    }
    std::vector<Holder> holding = holders();
    latest.array = array_for(holding, latest, call);
    latest.call = call;
    const History& history = writer().history();
    const u32 size = history.arrays()[latest.array].type.bytes;
    const sim::Width width = size > 4 ? sim::Width::Wide : sim::Width::Narrow;
    latest.awaits_half = size > 4;
    std::erase_if(holding, [width](const Holder& holder) { return holder.ref.width != width; });
    // The value has been there since it was first assigned to a variable.
    u32 made_at = time();
    for (const Holder& holder : holding) {
        const auto assigned = assigned_at_.find({holder.frame, holder.ref.word});
        if (assigned != assigned_at_.end()) made_at = std::min(made_at, assigned->second);
    }
    for (const u32 lane : EachLane(lanes())) {
        const Element element = {latest.array, rank_in_block(lane)};
        const u64 bits = holding.empty() ? context().get(op().from[0], lane)
                                         : lane_value(holding[0].frame->words.data(), holding[0].ref, lane);
        const auto bytes = std::as_bytes(std::span(&bits, 1)).first(size);
        Label label = flat(brought()[lane].label);
        const bool is_unchanged = is_one_value(label) && history[label - 1].element == element &&
                                  std::ranges::equal(history.bytes(label - 1), bytes);
        Value value = {element, thread(lane), line(), phase_of(lane), Origin::Lane};
        value.time = made_at;
        if (!is_unchanged) label = writer().add(value, label, bytes);
        brought()[lane] = {~u64{0}, latest.labels[lane] = label};
    }
    // What the thread calculates from the variable from now on comes from this value.
    for (const Holder& holder : holding) {
        select_frame(holder.frame);
        for (const u32 lane : EachLane(lanes())) set_taint(holder.ref, lane, brought()[lane]);
    }
    select_frame(context().frame);
    lanes_synced(context().warp.place, lanes());
    note_counters(first_lane(lanes()), {});
    note_counters(std::bit_width(lanes()) - 1, {});
}

sim::Taint PhaseTracker::shuffled(u32 lane, u32 source, std::optional<Taint> value) {
    if (value || !is_followed()) return value.value_or(Taint());
    const u32 array = latest_shuffle().array;
    const std::vector<std::byte> zeros(writer().history().arrays()[array].type.bytes);
    Value absent = {{array, rank_in_block(source)}, thread(lane), line(), phase_of(lane), Origin::AbsentLane};
    absent.unset = true;
    return {~u64{0}, writer().add(absent, 0, zeros)};
}

}  // namespace gridlens::flow
