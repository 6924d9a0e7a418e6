#include "app/run/needed_launches.h"

#include <algorithm>

#include "app/run/runner.h"
#include "app/scene/draft.h"

namespace gridlens::run {
namespace {

constexpr u64 most_rerun_threads = u64{1} << 22;

std::set<std::size_t> buffers_passed_to(const Launch& launch) {
    std::set<std::size_t> buffers;
    for (const Argument& argument : launch.arguments) {
        if (argument.buffer) buffers.insert(*argument.buffer);
    }
    return buffers;
}

/// Whether a launch that is not kept could leave values for a later one that is.
bool has_needed_predecessor(const Job& job, const std::set<std::size_t>& kept) {
    const bool has_globals = std::ranges::any_of(job.program->module.variables, [&](const ptx::Variable& variable) {
        return variable.space == ptx::Space::Global && job.program->debug.statics.contains(variable.name) &&
               variable.linkage != "extern";
    });
    std::set<std::size_t> used_later;
    for (std::size_t number = *kept.rbegin() + 1; number-- > 0;) {
        std::set<std::size_t> buffers = buffers_passed_to(job.launches[number]);
        if (kept.contains(number)) {
            used_later.merge(buffers);
        } else if (has_globals || std::ranges::find_first_of(buffers, used_later) != buffers.end()) {
            return true;
        }
    }
    return false;
}

scene::Scene scene_with_only(const scene::Scene& scene, const std::set<std::size_t>& kept) {
    scene::Draft draft = scene::draft_of(scene);
    const std::vector<scene::LaunchDraft> all = std::exchange(draft.launches, {});
    for (const std::size_t number : kept) draft.launches.push_back(all[number]);
    std::erase_if(draft.buffers, [&](const scene::BufferDraft& buffer) {
        return std::ranges::none_of(draft.launches, [&](const scene::LaunchDraft& launch) {
            return std::ranges::count(launch.arguments, buffer.name) > 0;
        });
    });
    return scene::with_draft(scene, draft);
}

/// The shown launch's findings. A later launch can decide them, by writing what the shown one left unwritten.
auto shown_findings(const Outcome& run) {
    std::vector<std::tuple<FindingKind, findings::Severity, std::string, u64, u32>> found;
    for (const findings::Finding& finding : run.verdict.findings) {
        if (finding.launch == run.setup.launch)
            found.emplace_back(finding.kind, finding.severity, finding.array, finding.elements, finding.line);
    }
    return found;
}

}  // namespace

std::optional<Runs> with_only_launches(const Runs& runs, const std::set<std::size_t>& kept, Control& control) {
    if (kept.size() == runs[0]->launch_count()) return runs;
    if (runs[0]->scene->host) return std::nullopt;
    const auto scene = std::make_shared<const scene::Scene>(scene_with_only(*runs[0]->scene, kept));
    const auto renumbered = [&](std::size_t launch) {
        return static_cast<std::size_t>(std::distance(kept.begin(), kept.find(launch)));
    };
    Runner runner(runs[0]->tools());
    Runs result;
    for (const auto& run : runs) {
        const auto is_large = [&](std::size_t launch) {
            return run->job().launches[launch].shape.threads() > most_rerun_threads;
        };
        if (has_needed_predecessor(run->job(), kept) || std::ranges::any_of(kept, is_large)) return std::nullopt;
        scene::Setup setup = run->setup;
        setup.launch = renumbered(setup.launch);
        const bool keeps_hand_grid = kept.contains(setup.hand_launch);
        if (!keeps_hand_grid && setup.grid == scene::GridMode::ByHand) setup.grid = scene::GridMode::AsWritten;
        setup.hand_launch = keeps_hand_grid ? renumbered(setup.hand_launch) : 0;
        if (shown_findings(*result.emplace_back(runner.run(scene, setup, control))) != shown_findings(*run))
            return std::nullopt;
    }
    return result;
}

}  // namespace gridlens::run
