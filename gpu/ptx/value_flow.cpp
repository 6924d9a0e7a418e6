#include "gpu/ptx/value_flow.h"

#include <algorithm>
#include <utility>

namespace gridlens::ptx {
namespace {

/// Bits of an ArraySet. The first stands for any array in global memory. The next two take the shared and local arrays
/// that get no bit.
constexpr std::size_t any_global_array = 0, further_shared_arrays = 1, further_local_arrays = 2, first_own_array = 3;

/// The sources of a calculation that its result may be an offset from.
std::span<const u32> pointer_sources(const FlatStep& step) {
    const std::span<const u32> all = step.sources;
    if (all.empty() || step.effect == Effect::Copy) return all;
    if (step.instruction->is_any({"sub", "cvt"})) return all.first(1);
    if (step.instruction->opcode == "mad") return all.last(1);
    return step.instruction->is_any({"add", "selp", "and", "or", "mov", "ld", "st"}) ? all : all.first(0);
}

template <class Bits>
bool add_bits(Bits& bits, const Bits& more) {
    return std::exchange(bits, static_cast<Bits>(bits | more)) != bits;
}

}  // namespace

ValueFlow::ValueFlow(FlatKernel kernel)
    : kernel_(std::move(kernel)), writers_(kernel_.values.size()), readers_(kernel_.values.size()) {
    for (u32 at = 0; at < size(); ++at) {
        const FlatStep& step = kernel_.steps[at];
        for (const u32 result : step.results) writers_[result].push_back(at);
        step.for_each_input([&](u32 value) { readers_[value].push_back(at); });
        if (step.is_access()) accesses_.push_back(at);
    }
    find_control();
    find_canonical_values();
    find_arrays();
    find_traits();
}

void ValueFlow::find_control() {
    successors_.resize(size());
    predecessors_.resize(size() + 1);
    for (u32 at = 0; at < size(); ++at) {
        const FlatStep& step = kernel_.steps[at];
        successors_[at] = step.targets;
        if (step.targets.empty() || step.guard != no_value) successors_[at].push_back(at + 1);
        for (const u32 next : successors_[at]) predecessors_[next].push_back(at);
        if (step.targets.size() == 1 && step.targets[0] <= at) loops_.push_back({step.targets[0], at});
    }
    joins_ = post_dominators(successors_);
    controllers_.resize(size());
    for (u32 at = 0; at < size(); ++at) {
        if (successors_[at].size() < 2) continue;
        for (const u32 first : successors_[at]) {
            for (u32 next = first; next != joins_[at] && next != size(); next = joins_[next])
                controllers_[next].push_back(at);
        }
    }
    successors_.emplace_back();
}

std::vector<bool> ValueFlow::reachable(std::span<const u32> starts, std::span<const u32> walls) const {
    return ptx::reachable(successors_, starts, walls);
}

std::vector<bool> ValueFlow::leading_to(u32 goal, std::optional<u32> wall) const {
    return ptx::reachable(predecessors_, {&goal, 1}, wall ? std::span(&*wall, 1) : std::span<u32>());
}

void ValueFlow::find_canonical_values() {
    canonical_.resize(values().size());
    for (u32 value = 0; value < canonical_.size(); ++value) canonical_[value] = value;
    std::map<std::tuple<std::string, std::vector<u32>, i64>, u32> expressions;
    for (const FlatStep& step : kernel_.steps) {
        if (step.results.size() != 1 || writers_[step.results[0]].size() != 1) continue;
        const u32 result = step.results[0];
        if (step.effect == Effect::Copy) canonical_[result] = canonical_[step.sources[0]];
        if (step.effect != Effect::Calculate && (step.effect != Effect::Load || !step.is_plain())) continue;
        std::vector<u32> inputs;
        step.for_each_input([&](u32 value) { inputs.push_back(canonical_[value]); });
        canonical_[result] =
            expressions.try_emplace({step.instruction->spelling(), inputs, step.offset}, result).first->second;
    }
}

Sum ValueFlow::sum_of(u32 value) const {
    Sum sum = {canonical(value)};
    for (u32 before = size(); writers_[sum.base].size() == 1 && writers_[sum.base][0] < before;) {
        before = writers_[sum.base][0];
        const FlatStep& maker = kernel_.steps[before];
        const std::string& opcode = maker.instruction->opcode;
        if ((opcode != "add" && opcode != "sub") || maker.sources.size() != 2 || !is_number(maker.sources[1])) break;
        const auto number = static_cast<u64>(values()[canonical(maker.sources[1])].number);
        sum = {canonical(maker.sources[0]), opcode == "add" ? sum.offset + number : sum.offset - number};
    }
    return sum;
}

Sum ValueFlow::address_of(u32 access) const {
    const Sum sum = sum_of(kernel_.steps[access].address);
    return {sum.base, sum.offset + static_cast<u64>(kernel_.steps[access].offset)};
}

const ArraySet& ValueFlow::arrays_in(Space space) const {
    return space == Space::Shared ? shared_ : space == Space::Local ? local_ : global_;
}

ArraySet ValueFlow::arrays_of(u32 access) const {
    const ArraySet& arrays = arrays_[kernel_.steps[access].address];
    if (arrays.none()) return global_ | shared_;
    return arrays[any_global_array] ? arrays | global_ : arrays;
}

bool ValueFlow::spread_arrays(const FlatStep& step, std::vector<ArraySet>& contents) {
    bool changed = false;
    ArraySet arrays;
    if (step.effect == Effect::Copy || step.effect == Effect::Calculate || step.effect == Effect::Store) {
        for (const u32 source : pointer_sources(step)) arrays |= arrays_[source];
    }
    if (step.address != no_value && step.instruction->has_any({"u64", "b64", "s64"})) {
        const ArraySet places = arrays_[step.address];
        for (std::size_t place = 0; place < places.size(); ++place) {
            if (places[place] && step.writes()) changed |= add_bits(contents[place], arrays);
            if (places[place] && step.reads()) arrays |= contents[place];
        }
        if ((places & global_).any()) arrays.set(any_global_array);
    }
    for (const u32 result : step.results) changed |= add_bits(arrays_[result], arrays);
    return changed;
}

void ValueFlow::find_arrays() {
    arrays_.resize(values().size());
    global_.set(any_global_array);
    shared_.set(further_shared_arrays);
    local_.set(further_local_arrays);
    std::size_t next = first_own_array;
    for (u32 value = 0; value < values().size(); ++value) {
        if (values()[value].kind != FlatValue::Kind::Pointer || readers_[value].empty()) continue;
        const Space space = values()[value].space;
        const bool shared = space == Space::Shared, local = space == Space::Local;
        const std::size_t further = shared ? further_shared_arrays : local ? further_local_arrays : any_global_array;
        arrays_[value].set(next < global_.size() ? next++ : further);
        (shared ? shared_ : local ? local_ : global_) |= arrays_[value];
    }
    std::vector<ArraySet> contents(global_.size());
    for (bool changed = true; std::exchange(changed, false);) {
        for (const FlatStep& step : kernel_.steps) changed |= spread_arrays(step, contents);
    }
}

u8 ValueFlow::input_traits(u32 step) const {
    u8 traits = 0;
    kernel_.steps[step].for_each_input([&](u32 value) { traits |= traits_[value]; });
    return traits;
}

u8 ValueFlow::result_traits(u32 at, std::span<const u8> contents) const {
    const FlatStep& step = kernel_.steps[at];
    u8 traits = input_traits(at);
    const bool by_thread = (traits & ByThread) != 0;
    if (step.effect == Effect::Load) {
        const ArraySet stacks = arrays_of(at) & local_;
        for (std::size_t array = 0; array < stacks.size(); ++array) {
            if (stacks[array]) traits |= contents[array];
        }
        if (!is_local(at)) traits |= FromMemory | (by_thread ? Scattered : 0);
        if (may_reach(at, Space::Shared)) traits |= ByBlock;
    } else if (step.effect == Effect::Barrier) {
        traits = ByBlock | FromMemory;
    } else if (step.effect != Effect::Copy && step.effect != Effect::Calculate) {
        traits |= ByThread | FromMemory;
    } else if (by_thread && step.instruction->is_any({"min", "max", "selp"})) {
        traits |= Scattered;
    } else if (by_thread && step.instruction->is_any({"mul", "mad"}) && step.sources.size() > 1) {
        const auto varies = [this](u32 value) { return (traits_[value] & (ByThread | ByIteration)) != 0; };
        if (varies(step.sources[0]) && varies(step.sources[1])) traits |= Scattered;
    }
    return traits;
}

/// Whether a loop adds to the value an amount that differs between threads, as a sieve does.
bool ValueFlow::steps_by_thread(u32 value) const {
    return std::ranges::any_of(writers_[value], [&](u32 writer) {
        const FlatStep& copy = kernel_.steps[writer];
        if (copy.effect != Effect::Copy || writers_[canonical(copy.sources[0])].size() != 1) return false;
        const FlatStep& sum = kernel_.steps[writers_[canonical(copy.sources[0])][0]];
        return sum.instruction->opcode == "add" && sum.sources.size() == 2 && canonical(sum.sources[0]) == value &&
               (traits_[sum.sources[1]] & ByThread) != 0;
    });
}

void ValueFlow::find_traits() {
    traits_.resize(values().size());
    for (u32 value = 0; value < values().size(); ++value) {
        using enum FlatValue::Kind;
        const FlatValue::Kind kind = values()[value].kind;
        traits_[value] = kind == ThreadIndex || kind == Clock ? ByThread : kind == BlockIndex ? ByBlock : 0;
        const std::vector<u32>& writers = writers_[value];
        const auto carries = [&](StepRange loop) { return !loop.has(writers.front()) && loop.has(writers.back()); };
        if (writers.size() > 1 && std::ranges::any_of(loops_, carries)) traits_[value] = ByIteration;
    }
    std::vector<u8> contents(global_.size());
    // By step: where the threads that run it first meet threads that did not.
    std::vector<u32> meetings(size(), size());
    for (bool changed = true; std::exchange(changed, false);) {
        for (u32 at = 0; at < size(); ++at) {
            const FlatStep& step = kernel_.steps[at];
            u32 meeting = meetings[at];
            for (const u32 branch : controllers_[at]) {
                const bool diverges = (input_traits(branch) & ByThread) != 0;
                meeting = std::min({meeting, meetings[branch], diverges ? joins_[branch] : meeting});
            }
            changed |= std::exchange(meetings[at], meeting) != meeting;
            const ArraySet stacks = step.writes() ? arrays_of(at) & local_ : ArraySet();
            for (std::size_t array = 0; stacks.any() && array < stacks.size(); ++array) {
                if (stacks[array]) changed |= add_bits<u8>(contents[array], input_traits(at));
            }
            for (const u32 result : step.results) {
                u8 traits = result_traits(at, contents);
                if (!readers_[result].empty() && readers_[result].back() >= meeting) traits |= ByThread | Scattered;
                if (writers_[result].size() > 1 && steps_by_thread(result)) traits |= Scattered;
                changed |= add_bits(traits_[result], traits);
            }
        }
    }
}

}  // namespace gridlens::ptx
