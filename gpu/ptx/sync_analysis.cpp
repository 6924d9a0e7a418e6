#include "gpu/ptx/sync_analysis.h"

#include <algorithm>

#include "gpu/ptx/kernel_cache.h"
#include "gpu/ptx/libraries.h"

namespace gridlens::ptx {
namespace {

/// Spares the analysis of a kernel that cannot poll.
bool has_polling_instruction(const Module& module, const Function& kernel) {
    for (const Function* function : reachable_functions(module, kernel)) {
        for (const Instruction& instruction : function->all<Instruction>()) {
            if (instruction.opcode != "st" && !is_plain_access(instruction)) return true;
        }
    }
    return false;
}

/// Whether the step's results are at most copied, as they are when a function returns them.
bool has_unused_results(const ValueFlow& flow, u32 step) {
    std::vector<u32> copies = flow[step].results;
    for (std::size_t next = 0; next < copies.size(); ++next) {
        for (const u32 reader : flow.readers(copies[next])) {
            if (flow[reader].effect != Effect::Copy || flow[reader].guard == copies[next]) return false;
            if (std::ranges::count(copies, flow[reader].results[0]) == 0) copies.push_back(flow[reader].results[0]);
        }
    }
    return true;
}

/// Whether the threads that go from `branch` to `side`, and so miss the barrier, leave the kernel by a `return`.
bool is_return(const ValueFlow& flow, u32 barrier, u32 branch, u32 side) {
    // A `return` stands before the barrier, or in the loop around it. The end of an `if` or of a loop comes after.
    const auto around =
        std::ranges::find_if(flow.loops(), [&](StepRange loop) { return loop.has(barrier) && loop.has(branch); });
    if (side > (around == flow.loops().end() ? barrier : around->last)) return false;
    const std::vector<bool> leaving = flow.reachable({&side, 1}, {&branch, 1});
    const std::vector<bool> staying = flow.reachable({&barrier, 1}, {&branch, 1});
    for (u32 at = 0; at < flow.size(); ++at) {
        const bool only_jumps =
            flow[at].effect == Effect::Branch && flow.successors(at).size() == 1 && flow.successors(at)[0] > at;
        if (leaving[at] && staying[at] && !only_jumps) return false;
    }
    return true;
}

void add_skipping_lines(const ValueFlow& flow, u32 barrier, std::set<u32>& lines) {
    const std::vector<bool> earlier = flow.leading_to(barrier);
    for (u32 branch = 0; branch < flow.size(); ++branch) {
        if (!earlier[branch] || flow.successors(branch).size() < 2 || (flow.input_traits(branch) & ByThread) == 0)
            continue;
        const std::vector<bool> arrives = flow.leading_to(barrier, branch);
        const auto is_arriving = [&arrives](u32 side) { return arrives[side]; };
        for (const u32 side : flow.successors(branch)) {
            if (!arrives[side] && std::ranges::any_of(flow.successors(branch), is_arriving) &&
                !is_return(flow, barrier, branch, side))
                lines.insert(flow[branch].line);
        }
    }
}

}  // namespace

const ValueFlow& SyncAnalysis::flow() const {
    if (flow_) return *flow_;
    const ValueFlow& made = flow_.emplace(flatten(module_, kernel_));
    for (u32 at = 0; at < made.size(); ++at) {
        if (made[at].effect != Effect::Copy && made[at].effect != Effect::Calculate)
            steps_[{made[at].instruction, made[at].line}].push_back(at);
    }
    return made;
}

std::span<const u32> SyncAnalysis::steps_at(Site site) const {
    flow();
    const auto found = steps_.find(site);
    return found == steps_.end() ? std::span<const u32>() : found->second;
}

AccessRole SyncAnalysis::role(const Instruction* access, u32 line) const {
    // A library's own races are not reported, and its kernels are very long.
    if (line == 0 && is_library_kernel(kernel_.name)) return {};
    const std::scoped_lock lock(mutex_);
    if (const auto known = roles_.find({access, line}); known != roles_.end()) return known->second;
    std::optional<AccessRole> all;
    for (const u32 step : steps_at({access, line})) {
        if (!flow()[step].is_access()) continue;
        const AccessRole one = role_of(flow(), step);
        all = !all || *all == one ? one : AccessRole{.acts = all->acts || one.acts};
    }
    return roles_[{access, line}] = all.value_or(AccessRole());
}

const LoopFacts& SyncAnalysis::loop(const Instruction* branch, u32 line) const {
    const std::scoped_lock lock(mutex_);
    if (const auto known = loops_.find({branch, line}); known != loops_.end()) return known->second;
    std::optional<LoopFacts> all;
    for (const u32 step : steps_at({branch, line})) {
        const auto range = std::ranges::find(flow().loops(), step, &StepRange::last);
        if (range == flow().loops().end()) continue;
        LoopFacts one = facts_of(flow(), *range);
        if (all) {
            one.steering.merge(all->steering);
            one.input = std::max(one.input, all->input);
            for (const auto fact : {&LoopFacts::reads_stack, &LoopFacts::polls, &LoopFacts::polls_global})
                one.*fact |= *all.*fact;
            for (const auto fact : {&LoopFacts::only_waits, &LoopFacts::in_wait}) one.*fact &= *all.*fact;
        }
        all = std::move(one);
    }
    return loops_[{branch, line}] = all.value_or(LoopFacts());
}

bool SyncAnalysis::polls() const {
    const std::scoped_lock lock(mutex_);
    if (!polls_) {
        polls_ = has_polling_instruction(module_, kernel_) &&
                 std::ranges::any_of(flow().loops(), [this](StepRange loop) { return facts_of(flow(), loop).polls; });
    }
    return *polls_;
}

bool SyncAnalysis::waits_for_global_memory() const {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(flow().loops(), [this](StepRange loop) {
        const LoopFacts facts = facts_of(flow(), loop);
        return facts.only_waits && facts.polls_global;
    });
}

const std::set<Site>& SyncAnalysis::deferrable_atomics() const {
    const bool may_poll = polls();
    const std::scoped_lock lock(mutex_);
    if (deferrable_atomics_) return *deferrable_atomics_;
    std::set<Site>& sites = deferrable_atomics_.emplace();
    if (may_poll || !has_polling_instruction(module_, kernel_)) return sites;
    const ValueFlow& all = flow();
    const auto is_unknown = [&all](u32 step) { return all[step].effect == Effect::Unknown; };
    if (std::ranges::any_of(std::views::iota(0U, all.size()), is_unknown)) return sites;
    const auto is_deferrable = [&all](u32 step) {
        return all[step].effect == Effect::Atomic && has_unused_results(all, step);
    };
    for (const auto& [site, steps] : steps_) {
        if (std::ranges::all_of(steps, is_deferrable)) sites.insert(site);
    }
    return sites;
}

const std::set<u32>& SyncAnalysis::lines_that_skip(const Instruction* barrier, u32 line) const {
    const std::scoped_lock lock(mutex_);
    const auto [lines, is_new] = skipping_lines_.try_emplace({barrier, line});
    if (!is_new) return lines->second;
    const std::span<const u32> steps = steps_at({barrier, line});
    if (steps.empty()) lines->second.insert(0);
    for (const u32 step : steps) add_skipping_lines(flow(), step, lines->second);
    return lines->second;
}

u32 SyncAnalysis::barrier_between(u32 line, u32 other_line) const {
    const std::scoped_lock lock(mutex_);
    const ValueFlow& steps = flow();
    const auto has_access_on = [&steps](const std::vector<bool>& among, u32 wanted) {
        return std::ranges::any_of(
            steps.accesses(), [&](u32 at) { return among[at] && steps[at].line == wanted && !steps.is_local(at); });
    };
    for (const auto& [first, second] : {std::pair(line, other_line), std::pair(other_line, line)}) {
        for (u32 at = 0; at < steps.size(); ++at) {
            if (steps[at].effect == Effect::Barrier && has_access_on(steps.leading_to(at), first) &&
                has_access_on(steps.reachable({&at, 1}), second))
                return steps[at].line;
        }
    }
    return 0;
}

bool SyncAnalysis::leads_from(u32 line, u32 to_line) const {
    const std::scoped_lock lock(mutex_);
    const ValueFlow& steps = flow();
    std::vector<u32> starts;
    std::ranges::copy_if(steps.accesses(), std::back_inserter(starts), [&](u32 at) { return steps[at].line == line; });
    const std::vector<bool> reached = steps.reachable(starts);
    return std::ranges::any_of(steps.accesses(), [&](u32 at) { return reached[at] && steps[at].line == to_line; });
}

HandoffFlaws SyncAnalysis::handoff_flaws() const {
    const std::scoped_lock lock(mutex_);
    const ValueFlow& steps = flow();
    HandoffFlaws flaws;
    bool fenced = false, widely = false, acts = false;
    for (u32 at = 0; at < steps.size(); ++at) {
        const FlatStep& step = steps[at];
        if (step.effect == Effect::Fence || step.instruction->has_any({"release", "acq_rel"})) {
            fenced = true;
            widely |= !has_block_scope(*step.instruction);
            if (flaws.block_fence == 0) flaws.block_fence = step.line;
        }
        if (!step.reads() || step.is_plain() || !steps.may_reach(at, Space::Global)) continue;
        const AccessRole role = role_of(steps, at);
        acts |= role.acts;
        if (flaws.unfenced == 0 && (role.use == ReadUse::Wait || role.use == ReadUse::Test)) flaws.unfenced = step.line;
        if (fenced && step.effect == Effect::Atomic && flaws.unused_result == 0) flaws.unused_result = step.line;
    }
    return {acts ? 0 : flaws.unused_result, widely ? 0 : flaws.block_fence, fenced ? 0 : flaws.unfenced};
}

const SyncAnalysis& sync_analysis_of(const std::shared_ptr<const Program>& program, const std::string& entry) {
    static KernelCache<std::string, SyncAnalysis> cache;
    return cache.get(program, entry, [&] {
        return std::make_unique<SyncAnalysis>(program->module, *program->module.find_function(entry));
    });
}

}  // namespace gridlens::ptx
