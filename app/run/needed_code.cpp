#include "app/run/needed_code.h"

#include <algorithm>

#include "app/scene/fragment.h"
#include "gpu/base/text.h"
#include "gpu/source/directives.h"

namespace gridlens::run {
namespace {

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

std::shared_ptr<const ptx::Program> compiled(const scene::Scene& scene, const Outcome& run, Control& control) {
    return run.tools().compiler.program(scene, run.setup.values, control);
}

/// What the job's kernels do and on which lines, without the names that nvcc numbers through the whole file.
std::vector<std::string> instructions_of(const Job& job) {
    const ptx::Module& module = job.program->module;
    std::vector<std::string> texts;
    for (const Launch& launch : job.launches) {
        for (const ptx::Function* function : reachable_functions(module, *module.find_function(launch.entry))) {
            for (const ptx::Statement& statement : function->body) {
                const auto* const instruction = std::get_if<ptx::Instruction>(&statement);
                if (instruction == nullptr) continue;
                std::string& text = texts.emplace_back(instruction->spelling());
                for (const ptx::Operand& operand : instruction->operands) text += ' ' + std::to_string(operand.value);
                text += ' ' + std::to_string(module.user_line(instruction->location));
            }
        }
    }
    return texts;
}

bool gives_same_kernels(const scene::Scene& cut, const Outcome& run, Control& control) {
    const Job job = scene::plan_of(cut, run.setup, compiled(cut, run, control)).job;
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
    try {
        return std::ranges::all_of(runs, [&](const auto& run) { return gives_same_kernels(cut, *run, control); });
    } catch (const BadInput&) {
        return false;
    }
}

bool shows_whole_listing(const Runs& runs, const std::set<u32>& shown) {
    return std::ranges::all_of(runs, [&](const auto& run) {
        return std::ranges::all_of(run->listing.lines,
                                   [&](const scene::ListedLine& line) { return shown.contains(line.number); });
    });
}

}  // namespace

std::optional<scene::Sources> needed_code(const Runs& runs, const std::set<u32>& shown, Control& control) {
    const scene::Scene& scene = *runs[0]->scene;
    scene::Excerpt excerpt({compiled_code(scene), runs[0]->tools().compiler.local_headers(scene)});
    const std::optional<scene::Sources> probed = excerpt.probed();
    const std::vector<std::string> kernels = kernel_names(runs[0]->job());
    for (const auto& run : runs) {
        const auto program = probed ? compiled(with_sources(scene, *probed), *run, control) : nullptr;
        excerpt.keep(kernels, program ? &program->module : nullptr);
    }
    scene::Sources least = excerpt.text(shown);
    // The host code that instantiated a template is gone.
    if (!scene.fragment) least.code += scene::instantiations(least.code, kernels);
    if (shows_whole_listing(runs, shown)) {
        excerpt.keep_lines(shown);
        if (scene::Sources as_shown = excerpt.text(shown); gives_same_runs(as_shown, runs, control)) return as_shown;
    }
    return gives_same_runs(least, runs, control) ? std::optional(least) : std::nullopt;
}

}  // namespace gridlens::run
