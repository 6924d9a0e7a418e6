#include "app/figure/reduced_scene.h"

#include <algorithm>

#include "app/run/runner.h"
#include "app/scene/constants.h"
#include "app/scene/draft.h"
#include "app/scene/fragment.h"
#include "gpu/base/task_pool.h"
#include "gpu/base/text.h"
#include "gpu/source/directives.h"

namespace gridlens::figure {
namespace {

using run::Outcome;

constexpr u64 most_rerun_threads = u64{1} << 22;

/// Whether a launch that is not kept could leave values for a later one that is.
bool has_needed_predecessor(const Job& job, const std::set<std::size_t>& kept) {
    const bool has_globals = std::ranges::any_of(job.program->module.variables, [&](const ptx::Variable& variable) {
        return variable.space == ptx::Space::Global && job.program->debug.statics.contains(variable.name) &&
               variable.linkage != "extern";
    });
    std::set<std::size_t> used_later;
    for (std::size_t number = *kept.rbegin() + 1; number-- > 0;) {
        const bool is_kept = kept.contains(number);
        if (!is_kept && has_globals) return true;
        for (const Argument& argument : job.launches[number].arguments) {
            if (!argument.buffer) continue;
            if (!is_kept && used_later.contains(*argument.buffer)) return true;
            if (is_kept) used_later.insert(*argument.buffer);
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

/// Without the lines that a fragment sets aside.
std::string compiled_code(const scene::Scene& scene) {
    if (!scene.fragment) return scene.code;
    std::string code;
    u32 number = 0;
    for (const std::string& line : split(scene::sift(scene.code).text, '\n')) {
        const bool is_emptied = std::ranges::binary_search(scene.set_aside, ++number) && trimmed(line).empty();
        code.append(is_emptied ? scene::left_out_line : line) += '\n';
    }
    return code;
}

/// As the source names them: "math::scale<float, 4>".
std::vector<std::string> kernel_names(const Job& job) {
    std::vector<std::string> names;
    names.reserve(job.launches.size());
    for (const Launch& launch : job.launches) names.push_back(job.program->debug.functions.at(launch.entry).name);
    return names;
}

scene::Scene with_sources(const scene::Scene& scene, const scene::Sources& sources) {
    scene::Scene result = scene::with_code(scene, sources.code);
    result.headers = sources.headers;
    return result;
}

/// What the job's kernels do and on which lines, without the names that nvcc numbers through the whole file.
std::vector<std::string> instructions_of(const Job& job) {
    const ptx::Module& module = job.program->module;
    std::vector<std::string> texts;
    for (const Launch& launch : job.launches) {
        for (const ptx::Function* function : reachable_functions(module, *module.find_function(launch.entry))) {
            for (const ptx::Instruction& instruction : function->all<ptx::Instruction>()) {
                std::string& text = texts.emplace_back(instruction.spelling());
                for (const ptx::Operand& operand : instruction.operands) text += ' ' + std::to_string(operand.value);
                text += ' ' + std::to_string(module.user_line(instruction.location));
            }
        }
    }
    return texts;
}

bool gives_same_kernels(const scene::Scene& cut, const Outcome& run, Control& control) {
    const Job job = scene::plan_of(cut, run.setup, run.tools().compiler.program(cut, run.setup.values, control)).job;
    const ptx::Program& whole = *run.job().program;
    const auto is_unchanged = [&](const ptx::Variable& variable) {
        const auto old = std::ranges::find(whole.module.variables, variable.name, &ptx::Variable::name);
        return !whole.debug.statics.contains(variable.name) || old == whole.module.variables.end() ||
               (old->count == variable.count && std::ranges::equal(old->initial, variable.initial, {},
                                                                   &ptx::Initializer::bits, &ptx::Initializer::bits));
    };
    return instructions_of(job) == instructions_of(run.job()) &&
           std::ranges::all_of(job.program->module.variables, is_unchanged);
}

bool gives_same_runs(const scene::Sources& sources, const Runs& runs, Control& control) {
    const scene::Scene& scene = *runs[0]->scene;
    if (sources == scene::Sources{scene.code} && source::includes_in(scene.code).empty()) return true;
    scene::Scene cut = with_sources(scene, sources);
    cut.folder.clear();
    cut.include_folders.clear();
    try {
        std::atomic<bool> are_same = true;
        parallel_for(runs.size(), free_cores(), [&](u64 at, u32 /*worker*/) {
            if (are_same && !gives_same_kernels(cut, *runs[static_cast<std::size_t>(at)], control)) are_same = false;
        });
        return are_same;
    } catch (const BadInput&) {
        return false;
    }
}

/// Keeps what the runs' kernels need under each of `settings`.
void keep_needed(scene::Excerpt& excerpt, const Runs& runs, std::span<const scene::Values> settings, scene::Probe probe,
                 Control& control) {
    const std::optional<scene::Sources> probed = excerpt.probed(probe);
    std::vector<std::shared_ptr<const ptx::Program>> programs(settings.size());
    parallel_for(probed ? settings.size() : 0, free_cores(), [&](u64 index, u32 /*worker*/) {
        const auto at = static_cast<std::size_t>(index);
        try {
            programs[at] =
                runs[0]->tools().compiler.program(with_sources(*runs[0]->scene, *probed), settings[at], control);
        } catch (const source::CompileError&) {
            if (probe == scene::Probe::WholeText) throw;
        }
    });
    for (const auto& program : programs) {
        if (program || !probed) excerpt.keep(kernel_names(runs[0]->job()), program ? &program->module : nullptr);
    }
}

std::vector<scene::Values> settings_of(const Runs& runs) {
    std::vector<scene::Values> settings;
    for (const auto& run : runs) settings.push_back(run->setup.values);
    return settings;
}

/// The host code that instantiated a template is gone. A listing does it for a fragment, and where a slider is among
/// the template's arguments.
std::string with_instantiations(std::string code, const Outcome& run) {
    const scene::Scene& scene = *run.scene;
    if (scene.fragment) return code;
    const scene::Values constants = constants_of(scene, run.setup.values);
    const std::vector<std::string> names = kernel_names(run.job());
    std::vector<std::string> kernels;
    for (std::size_t at = 0; at < names.size(); ++at) {
        if (kernel_name(scene.launches.at(at), constants) == scene.launches[at].kernel) kernels.push_back(names[at]);
    }
    return code += scene::instantiations(code, kernels);
}

bool shows_whole_listing(const Runs& runs, const std::set<u32>& shown) {
    return std::ranges::all_of(runs, [&](const auto& run) {
        return std::ranges::all_of(run->listing.lines,
                                   [&](const scene::ListedLine& line) { return shown.contains(line.number); });
    });
}

}  // namespace

std::optional<Runs> with_only_launches(const Runs& runs, const std::set<std::size_t>& kept, Control& control) {
    if (kept.size() == runs[0]->launch_count()) return runs;
    if (runs[0]->scene->host) return std::nullopt;
    const auto scene = std::make_shared<const scene::Scene>(scene_with_only(*runs[0]->scene, kept));
    const auto renumbered = [&](std::size_t launch) {
        return static_cast<std::size_t>(std::distance(kept.begin(), kept.find(launch)));
    };
    run::Runner runner(runs[0]->tools());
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

std::optional<scene::Sources> needed_code(const Runs& runs, const std::set<u32>& shown, Control& control) {
    const scene::Scene& scene = *runs[0]->scene;
    scene::Excerpt excerpt({compiled_code(scene), runs[0]->tools().compiler.local_headers(scene)});
    keep_needed(excerpt, runs, settings_of(runs), scene::Probe::WholeText, control);
    scene::Sources least = excerpt.text(shown);
    least.code = with_instantiations(least.code, *runs[0]);
    if (shows_whole_listing(runs, shown)) {
        excerpt.keep_lines(shown);
        if (scene::Sources as_shown = excerpt.text(shown); gives_same_runs(as_shown, runs, control)) return as_shown;
    }
    return gives_same_runs(least, runs, control) ? std::optional(least) : std::nullopt;
}

std::optional<scene::Sources> kernels_code(const Runs& runs, std::span<const scene::Values> failing, Control& control) {
    const scene::Scene& scene = *runs[0]->scene;
    scene::Excerpt excerpt({compiled_code(scene), runs[0]->tools().compiler.local_headers(scene)});
    try {
        keep_needed(excerpt, runs, settings_of(runs), scene::Probe::WholeText, control);
    } catch (const source::CompileError&) {
        return std::nullopt;
    }
    keep_needed(excerpt, runs, failing, scene::Probe::Directives, control);
    control.set_progress(0.5F);
    scene::Sources least = excerpt.text(excerpt.kept_lines());
    least.code = with_instantiations(least.code, *runs[0]);
    return gives_same_runs(least, runs, control) ? std::optional(least) : std::nullopt;
}

}  // namespace gridlens::figure
