#include "app/guess/proposal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "app/guess/buffers.h"
#include "app/guess/templates.h"
#include "app/scene/constants.h"
#include "app/scene/fragment.h"
#include "app/scene/plan.h"
#include "gpu/base/error.h"
#include "gpu/base/utf8.h"
#include "gpu/source/compile_input.h"
#include "gpu/source/directives.h"
#include "gpu/source/rewrite.h"

namespace gridlens::guess {
namespace {

constexpr std::size_t most_proposed_launches = 12;

bool has(const auto& list, const std::string& name) {
    return std::ranges::any_of(list, [&](const auto& item) { return item.name == name; });
}

/// Adds one kernel's setup. A slider that is there already is shared if it is the same or in `keep`, and so is a buffer
/// in `keep`; any other name that is taken gets a number.
void merge(scene::Draft& draft, const scene::Draft& part, const std::set<std::string>& keep,
           const scene::Scene& scene) {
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
std::optional<scene::Draft> setup_for(const KernelFacts& kernel, Compiled& compiled, Control& control) {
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
    // Nor is a fill that does not suit its buffer a reason for another launch.
    for (scene::BufferSpec& buffer : scene.buffers) buffer.fill = Fill::Unset;
    scene::Setup setup = scene::initial_state(scene).setup;
    for (const auto& [name, value] : constants_of(scene, scene.deck.current.state.setup.values))
        setup.values[name] = value;  // as it was compiled
    try {
        scene::plan_of(scene, setup, compiled.program);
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
const KernelFacts* successor_of(const std::string& name, const scene::Draft& draft, const Compiled& compiled) {
    const KernelFacts* spare = nullptr;
    for (const KernelFacts& kernel : compiled.kernels) {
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

/// A launch for each kernel that can have one. Throws Unsupported if none can.
scene::Draft draft_for_all(const scene::Scene& scene, Compiled& compiled, Control& control) {
    scene::Draft draft = {.title = scene.title, .fragment = true};
    for (const KernelFacts& kernel : compiled.kernels) {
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

/// Gives a buffer of `draft` the size that it has in `before`, with the sliders that the size names. False if either
/// has no buffer of that name.
bool keep_size(scene::Draft& draft, const scene::Draft& before, const std::string& buffer) {
    const auto old = std::ranges::find(before.buffers, buffer, &scene::BufferDraft::name);
    const auto now = std::ranges::find(draft.buffers, buffer, &scene::BufferDraft::name);
    if (old == before.buffers.end() || now == draft.buffers.end()) return false;
    now->shape = old->shape;
    now->guessed = false;
    const std::set<std::string> names = names_used({.launches = {{.grid = old->shape}}});
    for (const scene::SliderDraft& slider : before.sliders) {
        if (names.contains(slider.name) && !has(draft.sliders, slider.name)) draft.sliders.push_back(slider);
    }
    return true;
}

/// An author's setup, with new launches only for those that no longer fit. None if they all do.
std::optional<scene::Draft> repaired_draft(const scene::Scene& scene, Compiled& compiled, Control& control) {
    const scene::Draft before = scene::draft_of(scene);
    scene::Draft draft = before;
    draft.launches.clear();
    std::vector<std::pair<std::size_t, scene::Draft>> newcomers;
    for (std::size_t i = 0; i < before.launches.size(); ++i) {
        scene::LaunchDraft old = before.launches[i];
        scene::LaunchSpec spec = scene.launches[i];
        const KernelFacts* kernel = successor_of(old.kernel, before, compiled);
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

scene::Scene as_proposal(scene::Scene scene, std::vector<std::string> remarks, std::vector<std::string> stated) {
    scene.proposed = true;
    scene.remarks = std::move(remarks);
    scene.stated = std::move(stated);
    return scene;
}

/// None if the proposal for the code as it is now is the one that the scene has.
std::optional<scene::Scene> proposed_again(const scene::Scene& scene, Compiled& compiled, Control& control) {
    const scene::Draft before = scene::draft_of(scene);
    scene::Draft draft = draft_for_all(scene, compiled, control);
    std::vector<std::string> stated;
    for (const std::string& name : scene.stated) {
        if (keep_size(draft, before, name)) stated.push_back(name);
    }
    scene::Scene result = as_proposal(scene::with_draft(scene, draft), compiled.remarks, std::move(stated));
    if (scene::draft_of(result) == before && result.remarks == scene.remarks) return std::nullopt;
    return result;
}

/// Whether what stops the code from compiling may be host lines, or a slide's punctuation.
bool looks_pasted(const std::string& code) {
    const bool host = code.find("<<<") != std::string::npos || code.find("cudaM") != std::string::npos;
    return source::plain_punctuation(code) != code || (host && !scene::sift(code).set_aside.empty());
}

/// The code from which a proposal reads its constants. The scene's defines take the place of the code's own defaults.
std::string code_with_defines(const scene::Scene& scene) {
    const std::string code = source::plain_punctuation(scene.code);
    std::vector<source::Token> replaced;
    for (const source::Directive& line : source::directives_in(code)) {
        if (line.word() == "define" && line.depth > 0 && scene.defines.contains(std::string(line.argument())))
            replaced.insert(replaced.end(), line.tokens.begin(), line.tokens.end());
    }
    std::string text = source::blanked(code, replaced);
    for (const auto& [name, value] : scene.defines) text += fmt::format("\n#define {} {}", name, value);
    return text;
}

}  // namespace

Compiled compile_kernels(const scene::Scene& scene, const run::Compiler& compiler, Control& control) {
    const std::string code = code_with_defines(scene);
    const std::vector<source::Token> tokens = source::code_tokens(code);
    Compiled compiled;
    scene::Scene tried = scene;  // a fragment has the templates instantiated that its launches name
    std::erase_if(tried.launches, [&](const auto& launch) { return scene.fragment || !names_constant(scene, launch); });
    const auto compile = [&] { return compiler.program(tried, scene.deck.current.state.setup.values, control); };
    for (const Definition& definition : definitions_in(tokens)) {
        if (definition.template_parameters.empty() || !scene.fragment) continue;
        std::vector<std::string> stated;
        for (const scene::LaunchSpec& launch : scene.launches) {
            if (!scene.proposed && bare_name(launch.kernel) == definition.name) stated.push_back(launch.kernel);
        }
        scene::LaunchSpec& launch = tried.launches.emplace_back();
        const auto compile_with = [&](const std::string& instance) {
            launch.kernel = instance;
            return compile();
        };
        launch.kernel = choose_instance(definition, code, stated, compile_with, control);
        compiled.remarks.push_back(fmt::format("The template {} runs as {}.", definition.name, launch.kernel));
    }
    compiled.program = compile();
    compiled.kernels = kernels_of(*compiled.program, code);
    if (compiled.kernels.empty())
        throw BadInput(fmt::format("{} has no kernel: Gridlens looks for a __global__ function", scene.source_name));
    return compiled;
}

scene::Draft with_launch(scene::Draft draft, std::size_t place, const KernelFacts& kernel, const scene::Scene& scene,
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

bool is_whole_program(std::string_view text) {
    const std::vector<source::Token> tokens = source::code_tokens(text);
    for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
        if (tokens[at].text != "main" || tokens[at + 1].text != "(" || tokens[at - 1].text == "::") continue;
        if (source::is_one_of(source::text_at(tokens, source::past(tokens, at + 1)), {"{", "try", "->"})) return true;
    }
    return false;
}

scene::Scene propose_scene(const scene::SourceCode& code, const run::Compiler& compiler, Control& control) {
    scene::Scene bare = scene::scene_around(code);
    bare.title = normalized_text(std::filesystem::path(code.name).stem().string());
    bare.fragment = true;
    Compiled compiled = compile_kernels(bare, compiler, control);
    if (code.path.empty()) bare.title = bare_name(compiled.kernels[0].name);
    const scene::Draft draft = draft_for_all(bare, compiled, control);
    return as_proposal(scene::scene_of(draft, code), compiled.remarks, {});
}

std::optional<scene::Scene> refit(const scene::Scene& edited, const run::Compiler& compiler, Control& control) {
    scene::Scene scene = edited;
    Compiled compiled;
    try {
        compiled = compile_kernels(scene, compiler, control);
    } catch (const BadInput&) {
        const bool templated = scene.code.find("template") != std::string::npos;
        if (scene.fragment || !(templated || looks_pasted(scene.code))) throw;
        scene.fragment = true;
        compiled = compile_kernels(scene, compiler, control);
    }
    if (scene.proposed) return proposed_again(scene, compiled, control);
    std::optional<scene::Draft> draft = repaired_draft(scene, compiled, control);
    if (!draft && scene.fragment == edited.fragment) return std::nullopt;
    scene::Scene result = scene::with_draft(edited, draft ? *draft : scene::draft_of(scene));
    result.remarks = compiled.remarks;
    return result;
}

scene::Scene with_setup(const scene::Scene& scene, const scene::Draft& draft) {
    scene::Scene result = scene::with_draft(scene, draft);
    scene::Draft resized = scene::draft_of(scene);
    std::vector<std::string> stated = scene.stated;
    for (std::size_t i = 0; i < std::min(resized.buffers.size(), draft.buffers.size()); ++i) {
        scene::BufferDraft& buffer = resized.buffers[i];
        const scene::BufferDraft& typed = draft.buffers[i];
        if (typed.guessed || (!buffer.guessed && buffer.shape == typed.shape)) continue;
        buffer.shape = typed.shape;
        buffer.guessed = false;
        if (std::ranges::count(stated, buffer.name) == 0) stated.push_back(buffer.name);
    }
    if (!scene.proposed || resized != draft) return result;
    return as_proposal(std::move(result), scene.remarks, std::move(stated));
}

std::string set_aside_text(const scene::Scene& scene) {
    if (scene.set_aside.empty()) return {};
    const bool one = scene.set_aside.size() == 1;
    return fmt::format("L{} {} set aside: {} not device code.", scene::lines_text(scene.set_aside).substr(1),
                       one ? "is" : "are", one ? "it is" : "they are");
}

std::string proposal_text(const scene::Scene& scene) {
    std::string text;
    if (scene.proposed) {
        const scene::Draft draft = scene::draft_of(scene);
        text = fmt::format("Proposed for {}:\n", scene.source_name);
        const auto setting = [](const scene::Slider& s) { return fmt::format("{} = {}", s.name, s.value); };
        const auto values = scene.sliders | std::views::transform(setting);
        if (!values.empty()) text += fmt::format("  {}\n", fmt::join(values, ", "));
        for (const scene::BufferDraft& buffer : draft.buffers) {
            const std::string_view fill = scene::fill_words.at(static_cast<std::size_t>(buffer.fill));
            text += fmt::format("  {}[{}]: {}{}\n", buffer.name, fmt::join(buffer.shape, "]["),
                                buffer.fill == Fill::Unset ? "unset" : fill, buffer.guessed ? ", size guessed" : "");
        }
        const auto size = [](const std::vector<std::string>& axes) {
            return axes.size() == 1 ? axes[0] : fmt::format("dim3({})", fmt::join(axes, ", "));
        };
        for (const scene::LaunchDraft& launch : draft.launches) {
            text += fmt::format("  {}<<<{}, {}{}>>>({})\n", launch.kernel, size(launch.grid), size(launch.block),
                                launch.shared == "0" ? "" : ", " + launch.shared, fmt::join(launch.arguments, ", "));
        }
    }
    for (const std::string& remark : scene.remarks) text += remark + '\n';
    std::erase(text, '`');  // the window sets what they enclose as code
    if (!scene.set_aside.empty()) text += set_aside_text(scene) + '\n';
    if (scene.proposed && is_whole_program(scene.code)) text += "Its main() was not run. gridlens capture runs it.\n";
    return text;
}

}  // namespace gridlens::guess
