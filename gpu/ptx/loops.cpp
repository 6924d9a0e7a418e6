#include "gpu/ptx/loops.h"

#include <algorithm>

namespace gridlens::ptx {
namespace {

/// The steps of the loop that `seeds` lead to. `expand(step, add)` calls `add` with each step that one leads to.
template <class Expand>
std::vector<u32> closure_in(StepRange loop, const std::vector<u32>& seeds, const Expand& expand) {
    std::vector<bool> seen(loop.last - loop.first + 1);
    std::vector<u32> found;
    const auto add = [&](u32 step) {
        if (!loop.has(step) || seen[step - loop.first]) return;
        seen[step - loop.first] = true;
        found.push_back(step);
    };
    std::ranges::for_each(seeds, add);
    for (std::size_t next = 0; next < found.size();) expand(found[next++], add);
    std::ranges::sort(found);
    return found;
}

/// Whether what the loop carries in this value from one iteration to the next is no work: it is replaced each time, or
/// it only counts and is compared.
bool carries_no_work(const ValueFlow& flow, StepRange loop, u32 value) {
    const std::vector<u32> users =
        closure_in(loop, {flow.readers(value).begin(), flow.readers(value).end()}, [&](u32 step, const auto& add) {
            for (const u32 result : flow[step].results) std::ranges::for_each(flow.readers(result), add);
        });
    const auto feeds_itself = [&](u32 writer) { return std::ranges::binary_search(users, writer); };
    return std::ranges::none_of(flow.writers(value), feeds_itself) || std::ranges::all_of(users, [&](u32 user) {
               const FlatStep& step = flow[user];
               if (step.instruction->is_any({"add", "sub"}))
                   return step.sources.size() == 2 && flow.is_number(step.sources[1]);
               return step.effect == Effect::Copy || step.effect == Effect::Branch || step.instruction->has("pred") ||
                      step.instruction->is_any({"setp", "selp", "cvt"});
           });
}

bool does_no_work(const ValueFlow& flow, StepRange loop, std::span<const u32> steering) {
    for (u32 at = loop.first; at <= loop.last; ++at) {
        const FlatStep& step = flow[at];
        if (step.effect == Effect::Print || step.effect == Effect::Unknown) return false;
        if (step.writes() && !std::ranges::binary_search(steering, at)) return false;
        if (step.effect == Effect::Store && flow.may_reach(at, Space::Global)) return false;
        for (const u32 result : step.results) {
            if (!loop.has(flow.writers(result).front()) && !carries_no_work(flow, loop, result)) return false;
        }
    }
    return true;
}

LoopInput input_of(const ValueFlow& flow, u32 at) {
    const FlatStep& step = flow[at];
    const auto is_clock = [&flow](u32 value) { return flow.values()[value].kind == FlatValue::Kind::Clock; };
    if (step.effect == Effect::Unknown || std::ranges::any_of(step.sources, is_clock)) return LoopInput::Unknown;
    if (step.effect == Effect::Collective || step.effect == Effect::Barrier) return LoopInput::OtherThreads;
    if (!step.reads() || flow.is_local(at)) return LoopInput::Nothing;
    const auto changes_it = [&](u32 other) { return flow[other].writes() && flow.may_overlap(at, other); };
    return !step.is_plain() || std::ranges::any_of(flow.accesses(), changes_it) ? LoopInput::OtherThreads
                                                                                : LoopInput::ReadOnlyMemory;
}

LoopFacts own_facts_of(const ValueFlow& flow, StepRange loop) {
    LoopFacts facts = {.input = LoopInput::Nothing};
    const std::vector<u32> steering = steering_steps(flow, loop);
    for (const u32 at : steering) {
        const FlatStep& step = flow[at];
        facts.steering.emplace(step.instruction, step.line);
        facts.input = std::max(facts.input, input_of(flow, at));
        if (!step.reads()) continue;
        facts.reads_stack |= flow.may_reach(at, Space::Local);
        facts.polls |= !step.is_plain() && !flow.is_local(at);
        facts.polls_global |= !step.is_plain() && flow.may_reach(at, Space::Global);
    }
    facts.only_waits = facts.polls && does_no_work(flow, loop, steering);
    return facts;
}

}  // namespace

std::vector<u32> steering_steps(const ValueFlow& flow, StepRange loop) {
    std::vector<u32> exits, stores;
    for (u32 at = loop.first; at <= loop.last; ++at) {
        const bool leaves = std::ranges::any_of(flow.successors(at), [loop](u32 next) { return !loop.has(next); });
        if (leaves || flow[at].effect == Effect::Unknown) exits.push_back(at);
        if (flow[at].writes()) stores.push_back(at);
    }
    return closure_in(loop, exits, [&](u32 at, const auto& add) {
        flow[at].for_each_input([&](u32 value) { std::ranges::for_each(flow.writers(value), add); });
        std::ranges::for_each(flow.controllers(at), add);
        for (const u32 store : flow[at].reads() ? std::span(stores) : std::span<u32>()) {
            if (flow.may_overlap(at, store)) add(store);
        }
    });
}

LoopFacts facts_of(const ValueFlow& flow, StepRange loop) {
    LoopFacts facts = own_facts_of(flow, loop);
    facts.in_wait = std::ranges::any_of(flow.loops(), [&](StepRange around) {
        return around.has(loop.first) && around.has(loop.last) && own_facts_of(flow, around).only_waits;
    });
    return facts;
}

}  // namespace gridlens::ptx
