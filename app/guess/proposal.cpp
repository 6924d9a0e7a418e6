#include "app/guess/proposal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/scene/fragment.h"
#include "gpu/base/encoding.h"
#include "gpu/base/error.h"
#include "gpu/source/rewrite.h"

namespace gridlens::guess {
namespace {

scene::Scene as_proposal(scene::Scene scene, std::vector<std::string> remarks, std::vector<std::string> stated) {
    scene.proposed = true;
    scene.remarks = std::move(remarks);
    scene.stated = std::move(stated);
    return scene;
}

/// None if the proposal for the code as it is now is the one that the scene has.
std::optional<scene::Scene> proposed_again(const scene::Scene& scene, guess::Compiled& compiled, Control& control) {
    const scene::Draft before = scene::draft_of(scene);
    scene::Draft draft = guess::draft_for_all(scene, compiled, control);
    std::vector<std::string> stated;
    for (const std::string& name : scene.stated) {
        if (guess::keep_size(draft, before, name)) stated.push_back(name);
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

}  // namespace

guess::Compiled compile_kernels(const scene::Scene& scene, const run::Compiler& compiler, Control& control) {
    return guess::compile_kernels(scene, [&](const scene::Scene& tried) {
        return compiler.program(tried, tried.deck.current.state.setup.values, control);
    });
}

bool is_whole_program(std::string_view text) {
    const std::vector<source::Token> tokens = source::code_tokens(text);
    for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
        if (tokens[at].text != "main" || tokens[at + 1].text != "(" || tokens[at - 1].text == "::") continue;
        const std::size_t after = source::past(tokens, at + 1);
        if (after < tokens.size() && source::is_one_of(tokens[after].text, {"{", "try", "->"})) return true;
    }
    return false;
}

scene::Scene propose_scene(const Code& code, const run::Compiler& compiler, Control& control) {
    scene::Scene bare = {.title = utf8_text(std::filesystem::path(code.name).stem().string()),
                         .source_name = code.name,
                         .code = utf8_text(code.text),
                         .folder = code.folder,
                         .fragment = true};
    guess::Compiled compiled = compile_kernels(bare, compiler, control);
    if (code.path.empty()) bare.title = guess::bare_name(compiled.kernels[0].name);
    const scene::Draft draft = guess::draft_for_all(bare, compiled, control);
    return as_proposal(scene::scene_of(draft, code), compiled.remarks, {});
}

std::optional<scene::Scene> refit(const scene::Scene& edited, const run::Compiler& compiler, Control& control) {
    scene::Scene scene = edited;
    guess::Compiled compiled;
    try {
        compiled = compile_kernels(scene, compiler, control);
    } catch (const BadInput&) {
        const bool templated = scene.code.find("template") != std::string::npos;
        if (scene.fragment || !(templated || looks_pasted(scene.code))) throw;
        scene.fragment = true;
        compiled = compile_kernels(scene, compiler, control);
    }
    if (scene.proposed) return proposed_again(scene, compiled, control);
    std::optional<scene::Draft> draft = guess::repaired_draft(scene, compiled, control);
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
        std::vector<std::string> values;
        values.reserve(scene.sliders.size());
        for (const scene::Slider& slider : scene.sliders)
            values.push_back(fmt::format("{} = {}", slider.name, slider.value));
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
    return text.empty() ? text : text + '\n';
}

}  // namespace gridlens::guess
