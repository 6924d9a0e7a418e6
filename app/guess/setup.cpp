#include "app/guess/setup.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/scene/fragment.h"
#include "app/scene/plan.h"
#include "gpu/source/compile_input.h"
#include "gpu/source/rewrite.h"

namespace gridlens::guess {
namespace {

constexpr std::size_t most_proposed_launches = 12;

std::shared_ptr<const ptx::Program> compile_for(scene::Scene scene, const std::vector<std::string>& instances,
                                                const Compiler& compiler) {
    scene.launches.clear();
    for (const std::string& instance : instances) scene.launches.push_back({.kernel = instance});
    return compiler(scene);
}

/// Adds one kernel's setup. A slider that is there already is shared if it is the same or in `keep`, and so is a buffer
/// in `keep`; any other name that is taken gets a number.
void merge(scene::Draft& draft, const scene::Draft& part, const std::set<std::string>& keep,
           const scene::Scene& scene) {
    const auto has = [](const auto& list, const std::string& name) {
        return std::ranges::any_of(list, [&](const auto& item) { return item.name == name; });
    };
    std::map<std::string, std::string> names;
    const auto claim = [&](std::string& name) {
        const std::string wish = name;

        for (int number = 2; has(draft.sliders, name) || has(draft.buffers, name) || has(scene.switches, name) ||
                             (name != wish && (has(part.sliders, name) || has(part.buffers, name)));
             ++number) {
            name = fmt::format("{}_{}", wish, number);
        }
        names[wish] = name;
    };
    const auto rename = [&](std::vector<std::string>& expressions) {
        for (std::string& expression : expressions) expression = source::renamed(expression, names);
    };
    for (scene::SliderDraft slider : part.sliders) {
        if (std::ranges::count(draft.sliders, slider) > 0 ||
            (keep.contains(slider.name) && has(draft.sliders, slider.name)))
            continue;
        const auto twin = std::ranges::find_if(draft.sliders, [&](scene::SliderDraft other) {
            if (!other.name.starts_with(slider.name + '_') || has(part.sliders, other.name)) return false;
            other.name = slider.name;
            return other == slider;
        });
        if (twin != draft.sliders.end()) {
            names[slider.name] = twin->name;
            continue;
        }
        claim(slider.name);
        draft.sliders.push_back(slider);
    }
    for (scene::BufferDraft buffer : part.buffers) {
        if (keep.contains(buffer.name) && has(draft.buffers, buffer.name)) continue;
        claim(buffer.name);
        rename(buffer.shape);
        draft.buffers.push_back(buffer);
    }
    scene::LaunchDraft& launch = draft.launches.emplace_back(part.launches[0]);
    for (auto* expressions : {&launch.grid, &launch.block, &launch.arguments}) rename(*expressions);
    launch.shared = source::renamed(launch.shared, names);
}

void merge_at(std::size_t place, scene::Draft& draft, const scene::Draft& part, const scene::Scene& scene) {
    merge(draft, part, {}, scene);
    std::vector<scene::LaunchDraft>& launches = draft.launches;
    if (place < launches.size())
        std::rotate(launches.begin() + static_cast<i64>(place), launches.end() - 1, launches.end());
}

/// The kernel's setup. None, with a remark, for a kernel that a scene cannot launch.
std::optional<scene::Draft> setup_for(const Kernel& kernel, Compiled& compiled, Control& control) {
    std::string obstacle = kernel.obstacle;
    try {
        if (obstacle.empty()) return guess_setup({compiled.program, kernel, control}, compiled.remarks);
    } catch (const Unsupported& error) {
        obstacle = error.what();
    }
    compiled.remarks.push_back(
        fmt::format("{} is left out: {}{}", kernel.name, obstacle, obstacle.ends_with('.') ? "" : "."));
    return std::nullopt;
}

void require_launch(const scene::Draft& draft, const Compiled& compiled) {
    if (draft.launches.empty()) throw Unsupported(fmt::format("{}", fmt::join(compiled.remarks, " ")));
}

bool launch_fits(scene::Scene scene, scene::LaunchSpec launch, const Compiled& compiled) {
    // Sizes that have no value are for the sliders to put right.
    launch.grid.assign(3, scene::parse_expression("1", launch.place));
    scene.launches = {std::move(launch)};
    try {
        scene::plan_of(scene, scene::initial_state(scene).setup, compiled.program);
        return true;
    } catch (const Error&) {
        return false;
    }
}

std::set<std::string> names_used(const scene::Draft& draft) {
    std::set<std::string> names;
    const auto add = [&](const std::vector<std::string>& expressions) {
        for (const std::string& expression : expressions) {
            for (const source::Token& token : source::code_tokens(expression)) names.emplace(token.text);
        }
    };
    for (const scene::LaunchDraft& launch : draft.launches) {
        for (const auto& expressions : {launch.grid, launch.block, launch.arguments, {launch.shared}}) add(expressions);
    }
    for (const scene::BufferDraft& buffer : draft.buffers) {
        if (names.contains(buffer.name)) add(buffer.shape);
    }
    return names;
}

/// The kernel of that name or, where it has gone, the first that nothing launches yet.
const Kernel* successor_of(const std::string& name, const scene::Draft& draft, const Compiled& compiled) {
    const Kernel* spare = nullptr;
    for (const Kernel& kernel : compiled.kernels) {
        const auto launches = [&](const auto& launch) { return bare_name(launch.kernel) == bare_name(kernel.name); };
        if (bare_name(kernel.name) == bare_name(name)) return &kernel;
        if (spare == nullptr && std::ranges::none_of(draft.launches, launches)) spare = &kernel;
    }
    return spare;
}

/// Takes out the sliders and buffers that `before` used and `draft` does not.
void drop_orphans(scene::Draft& draft, const scene::Draft& before) {
    const std::set<std::string> was_used = names_used(before);
    std::set<std::string> used = names_used(draft);
    const auto orphan = [&](const auto& item) { return was_used.contains(item.name) && !used.contains(item.name); };
    std::erase_if(draft.buffers, orphan);
    for (const scene::BufferDraft& buffer : draft.buffers)
        used.merge(names_used({.launches = {{.grid = buffer.shape}}}));
    std::erase_if(draft.sliders, orphan);
}

}  // namespace

Compiled compile_kernels(const scene::Scene& scene, const Compiler& compiler) {
    const std::string code = source::plain_punctuation(scene.code);
    const std::vector<source::Token> tokens = source::code_tokens(code);
    Compiled compiled;
    std::vector<std::string> instances;
    for (const Definition& definition : definitions_in(tokens)) {
        if (definition.template_parameters.empty() || !scene.fragment) continue;
        auto choices = instances_of(definition, hint_for(definition.name, tokens, constants_in(code, true)), tokens);
        for (const scene::LaunchSpec& launch : scene.launches) {
            if (bare_name(launch.kernel) == definition.name) choices.insert(choices.begin(), launch.kernel);
        }
        std::string first_error;
        const auto compiles = [&](const std::string& instance) {
            instances.push_back(instance);
            try {
                compiled.program = compile_for(scene, instances, compiler);
                return true;
            } catch (const source::CompileError& error) {
                instances.pop_back();
                if (first_error.empty()) first_error = error.what();
                return false;
            }
        };
        if (std::ranges::none_of(choices, compiles)) {
            throw source::CompileError(fmt::format(
                "{}\nThe template {} was tried as {}. A line such as {}<TYPE><<<1, 32>>>(); says what it is for.",
                first_error, definition.name, fmt::join(choices, " and "), definition.name));
        }
        compiled.remarks.push_back(fmt::format("The template {} runs as {}.", definition.name, instances.back()));
    }
    if (!compiled.program) compiled.program = compile_for(scene, {}, compiler);
    compiled.kernels = kernels_of(*compiled.program, code);
    if (compiled.kernels.empty())
        throw BadInput(fmt::format("{} has no kernel: Gridlens looks for a __global__ function", scene.source_name));
    return compiled;
}

scene::Draft draft_for_all(const scene::Scene& scene, Compiled& compiled, Control& control) {
    scene::Draft draft = {.title = scene.title, .fragment = true};
    for (const Kernel& kernel : compiled.kernels) {
        if (draft.launches.size() == most_proposed_launches ||
            draft.buffers.size() + kernel.pointers.size() > most_buffers) {
            compiled.remarks.push_back(kernel.name + " is left out: the scene has no room for more.");
        } else if (const auto part = setup_for(kernel, compiled, control)) {
            merge(draft, *part, {}, scene);
        }
    }
    require_launch(draft, compiled);
    return draft;
}

scene::Draft with_launch(scene::Draft draft, std::size_t place, const Kernel& kernel, const scene::Scene& scene,
                         Compiled compiled, Control& control) {
    compiled.remarks.clear();
    const scene::Draft part = setup_for(kernel, compiled, control).value_or(scene::Draft());
    require_launch(part, compiled);
    const scene::Draft before = draft;
    if (place < draft.launches.size()) draft.launches.erase(draft.launches.begin() + static_cast<i64>(place));
    drop_orphans(draft, before);
    merge_at(place, draft, part, scene);
    return draft;
}

bool keep_size(scene::Draft& draft, const scene::Draft& before, const std::string& buffer) {
    const auto old = std::ranges::find(before.buffers, buffer, &scene::BufferDraft::name);
    const auto now = std::ranges::find(draft.buffers, buffer, &scene::BufferDraft::name);
    if (old == before.buffers.end() || now == draft.buffers.end()) return false;
    now->shape = old->shape;
    now->guessed = false;
    const std::set<std::string> names = names_used({.launches = {{.grid = old->shape}}});
    for (const scene::SliderDraft& slider : before.sliders) {
        if (names.contains(slider.name) &&
            std::ranges::count(draft.sliders, slider.name, &scene::SliderDraft::name) == 0)
            draft.sliders.push_back(slider);
    }
    return true;
}

std::optional<scene::Draft> repaired_draft(const scene::Scene& scene, Compiled& compiled, Control& control) {
    const scene::Draft before = scene::draft_of(scene);
    scene::Draft draft = before;
    draft.launches.clear();
    std::vector<std::pair<std::size_t, scene::Draft>> newcomers;
    for (std::size_t i = 0; i < before.launches.size(); ++i) {
        scene::LaunchDraft old = before.launches[i];
        scene::LaunchSpec spec = scene.launches[i];
        const Kernel* kernel = successor_of(old.kernel, before, compiled);
        const bool same_name = kernel != nullptr && bare_name(kernel->name) == bare_name(old.kernel);
        const bool same_axes = kernel != nullptr && kernel->dimensions() == spec.dimensions;
        const bool only_renamed = same_axes && !same_name && kernel->arguments == old.arguments;
        if (only_renamed) old.kernel = spec.kernel = kernel->name;
        if (launch_fits(scene, spec, compiled)) {
            draft.launches.push_back(old);
            continue;
        }
        auto part = kernel != nullptr ? setup_for(*kernel, compiled, control) : std::nullopt;
        if (!part) continue;
        if (!same_name || !same_axes) {
            const auto known = [&](const auto& other) { return other.second.launches[0].kernel == kernel->name; };
            if (std::ranges::none_of(newcomers, known)) newcomers.emplace_back(i, std::move(*part));
            continue;
        }
        std::tie(part->launches[0].grid, part->launches[0].block) = std::tie(old.grid, old.block);
        const std::set<std::string> needed = names_used(*part);
        std::erase_if(part->sliders, [&](const auto& slider) { return !needed.contains(slider.name); });
        merge(draft, *part, names_used(before), scene);
    }
    if (draft.launches == before.launches) return std::nullopt;
    drop_orphans(draft, before);
    for (const auto& [place, part] : newcomers) merge_at(place, draft, part, scene);
    require_launch(draft, compiled);
    return draft;
}

}  // namespace gridlens::guess
