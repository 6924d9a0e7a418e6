#include "gpu/ptx/access_roles.h"

#include <algorithm>
#include <functional>

#include "gpu/ptx/loops.h"

namespace gridlens::ptx {
namespace {

/// Where the value that a step reads may go, through registers and through memory.
struct Uses {
    std::vector<bool> values;    ///< by value: whether it depends on the read
    std::vector<u32> branches;   ///< the steps whose guard depends on the read
    std::vector<u32> atomics;    ///< the atomics whose operand or address depends on it
    bool addresses = false;      ///< the address of some access depends on it
    bool leaves_kernel = false;  ///< the value may be printed, or decide what a store puts where in global memory

    bool only_tests() const { return !branches.empty() && atomics.empty() && !addresses && !leaves_kernel; }
};

Uses uses_of(const ValueFlow& flow, u32 read) {
    Uses uses = {std::vector<bool>(flow.values().size())};
    std::vector<u32> left;
    const auto add_results = [&](u32 step) {
        for (const u32 result : flow[step].results) {
            if (!uses.values[result]) left.push_back(result);
            uses.values[result] = true;
        }
    };
    for (add_results(read); !left.empty();) {
        const u32 value = left.back();
        left.pop_back();
        for (const u32 at : flow.readers(value)) {
            const FlatStep& step = flow[at];
            const bool unknown = step.effect == Effect::Unknown;
            if (step.guard == value || step.effect == Effect::Branch || unknown) uses.branches.push_back(at);
            if (step.effect == Effect::Atomic) uses.atomics.push_back(at);
            uses.addresses |= step.address == value && !flow.is_local(at);
            uses.leaves_kernel |= unknown || (step.effect == Effect::Store && flow.may_reach(at, Space::Global));
            add_results(at);
            // printf takes its arguments from the stack, where no load of the kernel's own reads them.
            bool loaded = false;
            for (const u32 other : step.effect == Effect::Store ? flow.accesses() : std::span<const u32>()) {
                if (!flow[other].reads() || !flow.may_overlap(at, other)) continue;
                loaded = true;
                add_results(other);
            }
            uses.leaves_kernel |= step.effect == Effect::Store && !loaded;
        }
    }
    return uses;
}

/// Whether `is_wanted` holds for a branch that decides, directly or not, whether the step runs.
bool is_under_branch(const ValueFlow& flow, u32 step, const std::function<bool(u32)>& is_wanted) {
    std::vector<u32> found = {step};
    for (std::size_t next = 0; next < found.size();) {
        for (const u32 branch : flow.controllers(found[next++])) {
            if (is_wanted(branch)) return true;
            if (std::ranges::count(found, branch) == 0) found.push_back(branch);
        }
    }
    return false;
}

/// The read's branches, with those on the result of an `&&` or an `||` that it takes part in.
std::vector<u32> deciding_branches(const ValueFlow& flow, const Uses& uses) {
    std::vector<u32> branches = uses.branches;
    const auto is_known = [&branches](u32 branch) { return std::ranges::count(branches, branch) != 0; };
    for (u32 at = 0; at < flow.size(); ++at) {
        const FlatStep& step = flow[at];
        if (step.results.size() != 1 || !step.instruction->has("pred") || flow.writers(step.results[0]).size() < 2 ||
            std::ranges::none_of(flow.controllers(at), is_known))
            continue;
        const std::vector<u32> more = uses_of(flow, at).branches;
        branches.insert(branches.end(), more.begin(), more.end());
    }
    return branches;
}

bool is_decided_by(const ValueFlow& flow, u32 step, std::span<const u32> branches) {
    return is_under_branch(flow, step, [branches](u32 branch) { return std::ranges::count(branches, branch) != 0; });
}

bool is_in_steering(const ValueFlow& flow, StepRange loop, u32 step) {
    return loop.has(step) && std::ranges::binary_search(steering_steps(flow, loop), step);
}

bool is_first_of_swap(const ValueFlow& flow, u32 read, const Uses& uses) {
    return std::ranges::any_of(uses.atomics, [&](u32 atomic) {
        const FlatStep& swap = flow[atomic];
        const auto repeats_it = [&](StepRange loop) { return is_in_steering(flow, loop, atomic); };
        return swap.instruction->has("cas") && !swap.sources.empty() && uses.values[swap.sources[0]] &&
               flow.may_overlap(read, atomic) && std::ranges::any_of(flow.loops(), repeats_it);
    });
}

/// A loop with a barrier and with work in it runs in phases, and its flags need that barrier.
bool is_wait(const ValueFlow& flow, u32 read, const Uses& uses) {
    if (flow[read].is_plain()) return false;
    return std::ranges::any_of(flow.loops(), [&](StepRange loop) {
        if (!is_in_steering(flow, loop, read)) return false;
        bool stores = false, has_barrier = false;
        for (u32 at = loop.first; at <= loop.last; ++at) {
            stores |= flow[at].effect == Effect::Store && !flow.is_local(at);
            has_barrier |= flow[at].effect == Effect::Barrier;
        }
        if (has_barrier) return !flow.may_reach(read, Space::Shared) && facts_of(flow, loop).only_waits;
        return !stores || uses.only_tests();
    });
}

/// Whether doing the atomic twice, or with an operand that is out of date, does no harm.
bool is_idempotent(const Instruction& atomic) { return atomic.has_any({"min", "max", "and", "or", "cas"}); }

bool is_peek(const ValueFlow& flow, u32 read, const Uses& uses) {
    if (uses.leaves_kernel) return false;
    const Sum own = flow.address_of(read);
    const std::vector<u32> branches = deciding_branches(flow, uses);
    const std::vector<bool> earlier = flow.leading_to(read);
    bool decides_atomic = false;
    for (const u32 at : flow.accesses()) {
        if (flow[at].effect != Effect::Atomic) continue;
        const bool feeds = std::ranges::count(uses.atomics, at) != 0;
        const Sum other = flow.address_of(at);
        // A new value that is computed from the old one loses updates.
        if (feeds && (other == own || !is_idempotent(*flow[at].instruction))) return false;
        if (!flow.may_overlap(read, at) || (other.base == own.base && other != own)) continue;
        const bool depends = feeds || is_decided_by(flow, at, branches);
        // A read that decides such an atomic acts on an old count. A read after one sees a result that may be
        // incomplete.
        if (depends ? other == own && !is_idempotent(*flow[at].instruction) : earlier[at]) return false;
        decides_atomic |= depends;
    }
    return decides_atomic;
}

u8 stored_traits(const ValueFlow& flow, u32 store) {
    u8 traits = 0;
    for (const u32 source : flow[store].sources) traits |= flow.traits(source);
    return traits;
}

bool is_test_before_set(const ValueFlow& flow, u32 read, const Uses& uses) {
    if (!uses.only_tests()) return false;
    const std::vector<u32> branches = deciding_branches(flow, uses);
    std::optional<std::vector<u32>> setting;
    for (u32 at = 0; at < flow.size(); ++at) {
        const FlatStep& step = flow[at];
        const bool shows = step.writes() ? !flow.is_local(at)
                                         : step.effect == Effect::Print || step.effect == Effect::Unknown ||
                                               step.effect == Effect::Barrier;
        if (!shows || !is_decided_by(flow, at, branches)) continue;
        if (step.effect != Effect::Store || (stored_traits(flow, at) & ByThread) != 0) return false;
        if (flow.address_of(at) != flow.address_of(read)) continue;
        std::vector<u32> stored = step.sources;
        for (u32& value : stored) value = flow.canonical(value);
        if (setting.value_or(stored) != stored) return false;
        setting = stored;
    }
    return setting.has_value();
}

/// The one value of the launch's arguments that the read's result is compared with, if nothing else is done with it.
std::optional<Sum> level_sought_by(const ValueFlow& flow, u32 read) {
    std::optional<Sum> level;
    std::vector<u32> copies = flow[read].results;
    for (std::size_t next = 0; next < copies.size(); ++next) {
        for (const u32 at : flow.readers(copies[next])) {
            const FlatStep& step = flow[at];
            if (step.effect == Effect::Copy && flow.writers(step.results[0]).size() == 1) {
                copies.push_back(step.results[0]);
                continue;
            }
            if (step.instruction->opcode != "setp" || step.sources.size() != 2) return std::nullopt;
            const u32 other = step.sources[step.sources[0] == copies[next] ? 1 : 0];
            const bool tests_equality = step.instruction->has_any({"eq", "ne"});
            if (!tests_equality || (flow.traits(other) & ~FromMemory) != 0 ||
                level.value_or(flow.sum_of(other)) != flow.sum_of(other))
                return std::nullopt;
            level = flow.sum_of(other);
        }
    }
    return level;
}

/// Whether the read looks for one level of a breadth-first search, whose stores give the next level to unvisited
/// elements.
bool seeks_other_level(const ValueFlow& flow, u32 read) {
    const std::optional<Sum> level = level_sought_by(flow, read);
    return level && std::ranges::all_of(flow.accesses(), [&](u32 store) {
               if (!flow[store].writes() || !flow.may_overlap(read, store)) return true;
               if (flow[store].effect != Effect::Store || flow[store].sources.size() != 1) return false;
               const Sum stored = flow.sum_of(flow[store].sources[0]);
               return stored.base == level->base && stored != *level &&
                      std::ranges::any_of(flow.accesses(), [&](u32 test) {
                          return test != read && flow[test].effect == Effect::Load &&
                                 flow.address_of(test) == flow.address_of(store) &&
                                 is_test_before_set(flow, test, uses_of(flow, test));
                      });
           });
}

ReadUse use_of(const ValueFlow& flow, u32 read, const Uses& uses) {
    const bool loads = flow[read].effect == Effect::Load;
    if (loads && is_first_of_swap(flow, read, uses)) return ReadUse::FirstOfSwap;
    if (is_wait(flow, read, uses)) return ReadUse::Wait;
    if (uses.branches.empty() && uses.atomics.empty()) return ReadUse::Data;
    if (loads && is_peek(flow, read, uses)) return ReadUse::Peek;
    if (loads && is_test_before_set(flow, read, uses)) return ReadUse::TestBeforeSet;
    if (loads && seeks_other_level(flow, read)) return ReadUse::OtherLevel;
    return !flow[read].is_plain() && uses.only_tests() ? ReadUse::Test : ReadUse::Data;
}

/// Whether `is_found` holds for one of the values that `starts` are made of. `goes_through` picks the steps to follow.
bool is_made_of(const ValueFlow& flow, std::vector<u32> starts, const std::function<bool(u32)>& goes_through,
                const std::function<bool(u32)>& is_found) {
    std::vector<bool> seen(flow.values().size());
    while (!starts.empty()) {
        const u32 value = starts.back();
        starts.pop_back();
        if (seen[value]) continue;
        seen[value] = true;
        if (is_found(value)) return true;
        for (const u32 writer : flow.writers(value)) {
            if (goes_through(writer)) flow[writer].for_each_input([&starts](u32 input) { starts.push_back(input); });
        }
    }
    return false;
}

bool keeps_old(const ValueFlow& flow, u32 store) {
    const auto chooses = [&flow](u32 step) {
        return flow[step].effect == Effect::Copy || flow[step].instruction->is_any({"min", "max", "selp"});
    };
    return is_made_of(flow, flow[store].sources, chooses, [&](u32 value) {
        return std::ranges::any_of(flow.writers(value), [&](u32 writer) {
            return flow[writer].effect == Effect::Load && flow.address_of(writer) == flow.address_of(store);
        });
    });
}

/// Whether threads that store to one element store one value, because they compute it from the element's index.
bool follows_from_index(const ValueFlow& flow, u32 store) {
    std::vector<u32> indices;
    const auto scales = [&flow](u32 step) {
        const auto varies = [&flow](u32 value) { return (flow.traits(value) & (ByThread | ByIteration)) != 0; };
        return flow.writers(flow[step].results[0]).size() == 1 &&
               std::ranges::count_if(flow[step].sources, varies) == 1 &&
               (flow[step].effect == Effect::Copy || flow[step].instruction->is_any({"add", "cvt", "shl", "mul"}));
    };
    is_made_of(flow, {flow[store].address}, scales, [&](u32 value) {
        indices.push_back(flow.canonical(value));
        return false;
    });
    const auto is_index = [&](u32 value) { return std::ranges::count(indices, flow.canonical(value)) != 0; };
    const auto goes_through = [&](u32 step) { return !is_index(flow[step].results[0]); };
    return !is_made_of(flow, flow[store].sources, goes_through, [&](u32 value) {
        if ((flow.traits(value) & (ByThread | ByBlock | ByIteration)) == 0 || is_index(value)) return false;
        if (flow.writers(value).size() != 1) return true;
        const u32 writer = flow.writers(value)[0];
        const Effect effect = flow[writer].effect;
        return effect == Effect::Load ? flow.may_reach(writer, Space::Local)
                                      : effect != Effect::Copy && effect != Effect::Calculate;
    });
}

/// Whether the stored value is computed from the array that it goes into, so that it depends on who comes first.
bool is_update(const ValueFlow& flow, u32 store) {
    const auto loads_from_it = [&](u32 step) { return flow[step].reads() && flow.may_overlap(step, store); };
    return is_made_of(
        flow, flow[store].sources, [](u32 /*step*/) { return true; },
        [&](u32 value) { return std::ranges::any_of(flow.writers(value), loads_from_it); });
}

Spread spread_of(const ValueFlow& flow, u32 store) {
    const u8 traits = flow.traits(flow[store].address);
    if ((traits & Scattered) != 0) return Spread::Scattered;
    if ((traits & ByThread) != 0) {
        const auto tests_data = [&flow](u32 branch) {
            return (flow.input_traits(branch) & (ByThread | FromMemory)) == (ByThread | FromMemory);
        };
        return is_under_branch(flow, store, tests_data) ? Spread::WhereFound : Spread::ByThread;
    }
    if ((traits & ByIteration) != 0) return Spread::Sweep;
    if ((traits & ByBlock) != 0) return Spread::ByBlock;
    const bool has_index = traits == 0 && !flow.writers(flow.address_of(store).base).empty();
    return has_index ? Spread::ByArgument : Spread::Fixed;
}

/// Whether the thread that has waited at `wait` then stores there twice. Such a pair is a lock that is taken without an
/// atomic.
bool claims_with_stores(const ValueFlow& flow, u32 wait) {
    std::vector<u32> stores;
    for (const u32 at : flow.accesses()) {
        if (flow[at].effect == Effect::Store && flow.address_of(at) == flow.address_of(wait)) stores.push_back(at);
    }
    const std::vector<bool> after_wait = flow.reachable(flow.successors(wait));
    return std::ranges::any_of(stores, [&](u32 first) {
        const std::vector<bool> after_first = flow.reachable(flow.successors(first), {&wait, 1});
        return after_wait[first] && std::ranges::any_of(stores, [&](u32 at) { return at != first && after_first[at]; });
    });
}

bool signals(const ValueFlow& flow, u32 store) {
    if (!flow[store].instruction->has("volatile")) return false;
    bool awaited = false;
    for (const u32 at : flow.accesses()) {
        if (!flow[at].reads() || flow[at].is_plain() || !flow.may_overlap(store, at) ||
            !is_wait(flow, at, uses_of(flow, at)))
            continue;
        if (claims_with_stores(flow, at)) return false;
        awaited = true;
    }
    return awaited;
}

}  // namespace

AccessRole role_of(const ValueFlow& flow, u32 access) {
    AccessRole role;
    if (flow[access].reads()) {
        const Uses uses = uses_of(flow, access);
        role.acts = !uses.branches.empty() || uses.addresses;
        role.use = use_of(flow, access, uses);
        return role;
    }
    const u8 traits = stored_traits(flow, access);
    role.spread = spread_of(flow, access);
    if ((traits & ByThread) == 0) role.agreement = (traits & ByBlock) == 0 ? Agreement::Launch : Agreement::Block;
    if (role.spread == Spread::Scattered && follows_from_index(flow, access)) role.agreement = Agreement::Launch;
    if (role.agreement != Agreement::None && is_update(flow, access)) role.agreement = Agreement::None;
    role.constant = traits == 0;
    role.keeps_old = keeps_old(flow, access);
    role.signals = signals(flow, access);
    return role;
}

}  // namespace gridlens::ptx
