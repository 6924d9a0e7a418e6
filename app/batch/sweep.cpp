#include "app/batch/sweep.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "app/native/tools.h"
#include "gpu/base/system.h"
#include "gpu/base/task_pool.h"
#include "gpu/base/text.h"

namespace gridlens::batch {
namespace {

/// What a sweep keeps of one run.
struct JudgedRun {
    RunResult result = RunResult::Passes;
    std::set<FindingKind> kinds;
    std::string skipped_because;
};

JudgedRun judge_run(run::Runner& runner, const std::shared_ptr<const scene::Scene>& scene, const SweepRequest& request,
                    u64 run, Control& control) {
    std::shared_ptr<const run::Outcome> outcome;
    try {
        outcome = runner.run(scene, setup_of_run(request, run), control);
    } catch (const source::CompileError&) {
        throw;
    } catch (const BadInput& refusal) {
        return {.result = RunResult::Skipped, .skipped_because = refusal.what()};
    } catch (const Unsupported& limit) {
        throw Unsupported(fmt::format("at {}: {}", run_text(request, run), limit.what()));
    }
    JudgedRun judged;
    for (const findings::Finding& finding : outcome->verdict.findings) {
        if (std::ranges::count(request.allowed, finding.kind) > 0) continue;
        judged.kinds.insert(finding.kind);
        const bool is_error = finding.severity == findings::Severity::Error;
        judged.result = std::max(judged.result, is_error ? RunResult::Error : RunResult::Warning);
    }
    if (judged.kinds.empty() && !outcome->verdict.not_judged.empty())
        throw Unsupported(fmt::format("at {}: {}", run_text(request, run), outcome->verdict.not_judged));
    return judged;
}

/// Fills in the results, the kinds, and the reason for the first skipped run.
void judge_all(const std::shared_ptr<const scene::Scene>& scene, Sweep& sweep, Control& control) {
    const u64 runs = sweep.results.size();
    std::vector<std::optional<run::Runner>> runners(usable_cores());
    std::mutex mutex;
    u64 done = 0, first_skipped = runs;
    parallel_for(runs, static_cast<u32>(runners.size()), [&](u64 run, u32 worker) {
        Control own_progress(&control);
        own_progress.throw_if_cancelled();
        if (!runners[worker]) runners[worker].emplace(native::tools());
        const JudgedRun judged = judge_run(*runners[worker], scene, sweep.request, run, own_progress);
        const std::scoped_lock lock(mutex);
        sweep.results[run] = judged.result;
        for (const FindingKind kind : judged.kinds) ++sweep.kinds[kind];
        if (judged.result == RunResult::Skipped && run < first_skipped) {
            first_skipped = run;
            sweep.skipped_because = fmt::format("at {}: {}", run_text(sweep.request, run), judged.skipped_because);
        }
        control.set_progress(static_cast<float>(++done) / static_cast<float>(runs));
    });
}

/// How far each range is from its start in this run.
std::vector<u64> steps_of(const SweepRequest& request, u64 run) {
    std::vector<u64> steps(request.ranges.size());
    for (std::size_t i = steps.size(); i-- > 0; run /= request.ranges[i].count())
        steps[i] = run % request.ranges[i].count();
    return steps;
}

std::optional<u64> smallest_failing(const Sweep& sweep) {
    std::optional<u64> smallest;
    u64 least = UINT64_MAX;
    for (u64 run = 0; run < sweep.results.size(); ++run) {
        if (!sweep.fails(run)) continue;
        u64 sum = 0;
        for (const u64 step : steps_of(sweep.request, run)) sum += step;
        if (sum < least) std::tie(least, smallest) = std::pair(sum, run);
    }
    return smallest;
}

std::string ranges_text(const std::vector<Range>& ranges) {
    constexpr std::size_t most = 8;
    std::vector<std::string> parts;
    for (const Range& range : std::span(ranges).first(std::min(most, ranges.size())))
        parts.push_back(range.from == range.to ? std::to_string(range.from)
                                               : fmt::format("{}..{}", range.from, range.to));
    return fmt::format("{} = {}{}", ranges[0].name, fmt::join(parts, ", "),
                       ranges.size() > most ? fmt::format(" and {} more", grouped(ranges.size() - most)) : "");
}

/// The number whose multiples these are, if they are all of its multiples in `range`.
std::optional<i64> common_step(const std::vector<Range>& ranges, const Range& range) {
    if (ranges.size() < 3) return std::nullopt;
    const i64 step = ranges[1].from - ranges[0].from;
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        const i64 value = ranges[0].from + static_cast<i64>(i) * step;
        if (ranges[i].from != value || ranges[i].to != value || value % step != 0) return std::nullopt;
    }
    if (ranges[0].from - range.from >= step || range.to - ranges.back().to >= step) return std::nullopt;
    return step;
}

}  // namespace

Range parse_range(const scene::Scene& scene, std::string_view text) {
    const std::size_t equals = text.find('='), dots = text.find("..");
    const std::string name(trimmed(text.substr(0, equals)));
    if (equals == std::string_view::npos && scene::is_switch(scene, name)) return {name, 0, 1};
    if (equals == std::string_view::npos || dots < equals)
        throw BadInput(fmt::format("--vary needs NAME=FROM..TO, such as n=1..1024, not {}", text));
    const auto value = [&](std::string_view end) {
        scene::Setup setup = scene::initial_state(scene).setup;
        scene::assign(scene, setup, fmt::format("{}={}", name, end));
        return setup.values[name];
    };
    const i64 from = value(text.substr(0, dots).substr(equals + 1));
    return {name, from, dots == std::string_view::npos ? from : value(text.substr(dots + 2))};
}

u64 count_runs(const scene::Scene& scene, const SweepRequest& request) {
    if (request.ranges.empty()) throw BadInput("a sweep needs a slider to vary");
    u64 runs = 1;
    for (const Range& range : request.ranges) {
        if (!request.setup.values.contains(range.name))
            throw BadInput("there is no slider or switch named " + range.name);
        if (std::ranges::count(request.ranges, range.name, &Range::name) > 1)
            throw BadInput(range.name + " is varied twice");
        if (range.from > range.to) {
            throw BadInput(fmt::format("the range of {} goes backwards, from {} to {}: put the smaller end first",
                                       range.name, range.from, range.to));
        }
        if (scene::is_switch(scene, range.name) && (range.from < 0 || range.to > 1))
            throw BadInput(range.name + " is a switch, so it goes from 0 to 1");
        runs = saturating_mul(runs, range.count() == 0 ? UINT64_MAX : range.count());
    }
    if (runs > most_sweep_runs) {
        throw Unsupported(fmt::format("these ranges make {} runs, and a sweep may have {}: narrow them",
                                      runs == UINT64_MAX ? "too many" : grouped(runs), grouped(most_sweep_runs)));
    }
    return runs;
}

scene::Setup setup_of_run(const SweepRequest& request, u64 run) {
    scene::Setup setup = request.setup;
    const std::vector<u64> steps = steps_of(request, run);
    for (std::size_t i = 0; i < steps.size(); ++i)
        setup.values[request.ranges[i].name] = request.ranges[i].from + static_cast<i64>(steps[i]);
    return setup;
}

std::string run_text(const SweepRequest& request, u64 run) {
    const scene::Setup setup = setup_of_run(request, run);
    std::string text;
    for (const Range& range : request.ranges)
        text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", range.name, setup.values.at(range.name));
    return text;
}

Sweep run_sweep(const std::shared_ptr<const scene::Scene>& scene, const SweepRequest& request, Control& control) {
    const u64 runs = count_runs(*scene, request);
    Sweep sweep = {request, std::vector<RunResult>(runs)};
    // Once, ahead of the threads, which then find the PTX in the cache.
    native::tools().compiler.program(*scene, setup_of_run(request, 0).values, control);
    judge_all(scene, sweep, control);
    sweep.skipped = std::ranges::count(sweep.results, RunResult::Skipped);
    sweep.failing = runs - sweep.skipped - std::ranges::count(sweep.results, RunResult::Passes);
    if (sweep.skipped == runs) throw BadInput(sweep.skipped_because);
    sweep.smallest = smallest_failing(sweep);
    const u64 shown =
        sweep.smallest.value_or(std::ranges::find(sweep.results, RunResult::Passes) - sweep.results.begin());
    sweep.outcome = run::Runner(native::tools()).run(scene, setup_of_run(request, shown), control);
    return sweep;
}

std::vector<Range> ranges_of(const Sweep& sweep, std::size_t range, bool failing) {
    const Range& whole = sweep.request.ranges.at(range);
    u64 stride = 1;
    for (const Range& later : std::span(sweep.request.ranges).subspan(range + 1)) stride *= later.count();
    std::vector<bool> fails(whole.count()), ran(whole.count());
    for (u64 run = 0; run < sweep.results.size(); ++run) {
        if (sweep.fails(run)) fails[run / stride % whole.count()] = true;
        if (sweep.results[run] != RunResult::Skipped) ran[run / stride % whole.count()] = true;
    }
    std::vector<Range> ranges;
    for (u64 step = 0; step < whole.count(); ++step) {
        if (!ran[step] || fails[step] != failing) continue;
        const i64 value = whole.from + static_cast<i64>(step);
        if (ranges.empty() || ranges.back().to != value - 1) ranges.push_back({whole.name, value});
        ranges.back().to = value;
    }
    return ranges;
}

std::vector<std::string> where_it_fails(const Sweep& sweep) {
    std::vector<std::string> lines;
    const std::vector<Range>& ranges = sweep.request.ranges;
    for (std::size_t i = 0; i < ranges.size() && sweep.failing > 0; ++i) {
        const std::vector<Range> failing = ranges_of(sweep, i), passing = ranges_of(sweep, i, false);
        if (passing.empty() && ranges.size() > 1) continue;
        lines.push_back(
            fmt::format("{} at {}.", ranges.size() > 1 ? "Some runs fail" : "It fails", ranges_text(failing)));
        if (const auto step = common_step(passing, ranges[i])) {
            lines.push_back(fmt::format("{} where {} is a multiple of {}.",
                                        ranges.size() > 1 ? "All pass" : "It passes only", ranges[i].name, *step));
        }
    }
    return lines;
}

}  // namespace gridlens::batch
