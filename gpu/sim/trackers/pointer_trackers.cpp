#include "gpu/sim/trackers/pointer_trackers.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

/// A block that takes longer than this is given up.
constexpr u64 most_ops_for_pointers = u64{1} << 20;

/// The extern __shared__ array whose address an op takes, as a set of places in `arrays`. Empty if there is none.
u32 dynamic_shared_in(const Op& op, std::span<const ptx::Variable* const> arrays) {
    if (op.source == nullptr || op.from[0].bank != Bank::Constants || op.source->operands.size() != 2) return 0;
    const auto found = std::ranges::find(arrays, op.source->operands[1].name, &ptx::Variable::name);
    return found == arrays.end() ? 0 : 1U << (found - arrays.begin());
}

/// A label is 1 + a place among the arrays.
class OverlapTracker final : public TaintTracker {
public:
    static constexpr std::size_t most_arrays = 32;

    OverlapTracker(const LaunchStart& start, std::vector<const ptx::Variable*> arrays, std::vector<u32> rivals)
        : TaintTracker(start, most_ops_for_pointers),
          arrays_(std::move(arrays)),
          rivals_(std::move(rivals)),
          bytes_(start.launch.shape.shared_bytes) {}

    std::optional<Fault> fault;

private:
    struct Byte {
        u32 writers = 0;  ///< a bit for each array
        u32 latest = 0, line = 0;
    };

    void calculated() override {
        const u32 array = dynamic_shared_in(op(), arrays_);
        for (const u32 lane : EachLane(array != 0 ? lanes() : 0))
            set_taint(op().to[0], lane, {~u64{0}, first_lane(array) + 1});
    }

    void addressed(u32 lane, const Place& place, Label label) override {
        if (!place.done || !executor().arrays()[place.array].dynamic) return;
        const u32 own = label - 1;
        const bool reads = op().formula != nullptr || !op().from[0], writes = static_cast<bool>(op().from[0]);
        for (Byte& byte : std::span(bytes_).subspan(place.offset, place.bytes)) {
            if (reads && has_lane(byte.writers, own) && has_lane(rivals_[own], byte.latest))
                add_overlap(lane, place, own, byte);
            if (writes) byte = {byte.writers | 1U << own, own, line()};
        }
    }

    void add_overlap(u32 lane, const Place& place, u32 own, const Byte& byte) {
        if (!fault) {
            const Array array = array_of(*executor().job().program, *arrays_[own]);
            fault = with_array(array, {.kind = FindingKind::SharedOverlap,
                                       .detail = array_of(*executor().job().program, *arrays_[byte.latest]).name,
                                       .index = place.offset / array.type.bytes,
                                       .thread = thread(lane),
                                       .operation = Operation::Read,
                                       .line = line(),
                                       .evidence = {.other_line = byte.line}});
        }
        indices_.insert(place.offset / fault->evidence.element_bytes);
        fault->elements = indices_.size();
    }

    std::vector<const ptx::Variable*> arrays_;
    std::vector<u32> rivals_;  ///< for each array: a bit for each other one that a function uses with it
    std::vector<Byte> bytes_;
    std::set<i64> indices_;
};

/// Looks for the access that is a fault's example.
class ExampleTracker : public TaintTracker {
public:
    ExampleTracker(const LaunchStart& start, const Fault& fault, u64 thread, u32 line)
        : TaintTracker(start, most_ops_for_pointers), start_(start), fault_(fault), thread_(thread), line_(line) {}

    /// The label of the access's address, and its offset in the array; 0 if it has none.
    std::pair<Label, i64> find(Control& control) {
        const u64 block = thread_ / executor().shape().block.count();
        run(block, block + 1, control);
        return found_;
    }

protected:
    /// The lane of the example's thread, if it runs the op in hand.
    u32 own_lane() const { return thread_ - thread(0) < warp_size ? lanes() & 1U << (thread_ - thread(0)) : 0; }

    const LaunchStart& start_;
    const Fault& fault_;

private:
    void addressed(u32 lane, const Place& place, Label label) override {
        const Array& array = executor().arrays()[place.array];
        if (thread(lane) != thread_ || line() != line_ || array.name != fault_.array || found_.first != 0) return;
        const IndexRange range = covered(place.offset, place.bytes, std::max(array.type.bytes, 1U));
        if (array.name.empty() ? place.done : fault_.index < range.first || fault_.index > range.last) return;
        found_ = {label, place.offset};
        limit_work(0);
    }

    u64 thread_;
    u32 line_;
    std::pair<Label, i64> found_;
};

/// A label is 1 + a place in `overflows`.
class OverflowTracker final : public ExampleTracker {
public:
    using ExampleTracker::ExampleTracker;

    std::vector<Overflow> overflows;

private:
    void calculated() override {
        const Op& op = this->op();
        if (own_lane() == 0 || op.source == nullptr || op.formula == nullptr) return;
        const u32 lane = first_lane(own_lane());
        const std::string& opcode = op.source->opcode;
        // PTX has one multiplication for both kinds of integer. These show that the wrapping was meant, as in a hash.
        const Type operand = opcode == "cvt" ? op.source_type : op.type;
        if (opcode == "and" || (operand.kind == Type::Kind::Unsigned && operand.bytes == 4))
            return set_taint(op.to[0], lane, {});
        const char sign = opcode == "add" ? '+' : opcode == "sub" ? '-' : op.source->has("lo") ? '*' : ' ';
        if (sign == ' ' || !op.type.is_signed() || op.type.bytes != 4 || taint_of(op.to[0], lane)) return;
        const auto value = [&](Ref ref) { return i64{static_cast<i32>(context().get(ref, lane))}; };
        const i64 left = value(op.from[0]), right = value(op.from[1]);
        const i64 result = sign == '+' ? left + right : sign == '-' ? left - right : left * right;
        if (result == static_cast<i32>(result)) return;
        overflows.push_back({line(), sign, left, right});
        set_taint(op.to[0], lane, {~u64{0}, static_cast<Label>(overflows.size())});
    }
};

/// A label is 1 + the number of one of the kernel's parameters.
class ParameterTracker final : public ExampleTracker {
public:
    using ExampleTracker::ExampleTracker;

private:
    void calculated() override {
        if (op().run != load_kernel_parameter) return;
        const std::vector<u32>& offsets = executor().code().parameter_offsets;
        const auto number = static_cast<u32>(std::ranges::find(offsets, op().offset) - offsets.begin());
        if (number >= start_.launch.arguments.size() || start_.launch.arguments[number].buffer != fault_.buffer) return;
        for (const u32 lane : EachLane(own_lane())) set_taint(op().to[0], lane, {~u64{0}, number + 1});
    }
};

/// Where a pointer argument is in its buffer.
i64 offset_of_argument(const LaunchStart& start, const Argument& argument) {
    u64 address = 0;
    std::memcpy(&address, argument.bytes.data(), std::min(argument.bytes.size(), sizeof address));
    const auto placed = std::ranges::find(start.job.placements, argument.buffer, &Placement::array);
    return placed == start.job.placements.end() ? offset_in_window(address)
                                                : static_cast<i64>(address - placed->address);
}

std::string spelling_of(const LaunchStart& start, const Fault& fault, u64 thread, u32 line, Control& control) {
    const auto kernel = start.job.program->debug.functions.find(start.launch.entry);
    const auto [label, offset] = ParameterTracker(start, fault, thread, line).find(control);
    if (label == 0 || kernel == start.job.program->debug.functions.end()) return {};
    const ptx::SourceVariable& parameter = kernel->second.variables[label - 1];
    if (parameter.name.empty() || !parameter.pointee || parameter.pointee->bytes == 0) return {};
    const i64 index =
        floor_div(offset - offset_of_argument(start, start.launch.arguments[label - 1]), parameter.pointee->bytes);
    return parameter.name == fault.array && index == fault.index ? "" : fmt::format("{}[{}]", parameter.name, index);
}

}  // namespace

void find_shared_overlap(const LaunchStart& start, LaunchSummary& summary, Control& control) {
    std::vector<const ptx::Variable*> arrays;
    for (const ptx::Variable& variable : start.job.program->module.variables) {
        if (variable.space == ptx::Space::Shared && variable.count == 0 && arrays.size() < OverlapTracker::most_arrays)
            arrays.push_back(&variable);
    }
    if (arrays.size() < 2 || start.launch.shape.shared_bytes == 0) return;
    // Functions that each declare their own array mostly mean the same memory.
    std::vector<u32> rivals(arrays.size());
    for (const Routine& routine : decoded_kernel(start.job.program, start.launch.entry, DecodeMode::Plain).routines) {
        u32 together = 0;
        for (const Op& op : routine.ops) together |= dynamic_shared_in(op, arrays);
        for (const u32 array : EachLane(together)) rivals[array] |= together & ~(1U << array);
    }
    if (std::ranges::all_of(rivals, [](u32 others) { return others == 0; })) return;
    OverlapTracker tracker(start, std::move(arrays), std::move(rivals));
    tracker.run(0, 1, control);
    if (tracker.fault) summary.faults.push_back(*tracker.fault);
}

void find_overflows(const LaunchStart& start, LaunchSummary& summary, Control& control) {
    for (Fault& fault : summary.faults) {
        // An index that has overflowed is hardly ever next to the array.
        const bool just_outside = fault.index >= -1 && std::cmp_less_equal(fault.index, fault.array_elements);
        if (fault.kind != FindingKind::OutOfBounds || (just_outside && !fault.array.empty())) continue;
        OverflowTracker tracker(start, fault, fault.thread, fault.line);
        if (const Label label = tracker.find(control).first; label != 0)
            fault.evidence.overflow = tracker.overflows[label - 1];
    }
}

void find_spellings(const LaunchStart& start, LaunchSummary& summary, Control& control) {
    for (Fault& fault : summary.faults) {
        if (!fault.buffer || fault.kind == FindingKind::UninitializedRead ||
            std::ranges::count(start.launch.arguments, fault.buffer, &Argument::buffer) < 2)
            continue;
        fault.evidence.spelling = spelling_of(start, fault, fault.thread, fault.line, control);
        if (fault.other_thread)
            fault.evidence.other_spelling =
                spelling_of(start, fault, *fault.other_thread, fault.evidence.other_line, control);
    }
}

}  // namespace gridlens::sim
