#include "app/page_file/pack.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/page/bundle_tools.h"
#include "app/page/limits.h"
#include "app/page_file/combinations.h"
#include "app/page_file/public_capture.h"
#include "app/run/lessons.h"
#include "app/run/runner.h"
#include "gpu/base/hash.h"
#include "gpu/base/text.h"
#include "gpu/base/utf8.h"

namespace gridlens::page_file {
namespace {

/// "Two sums (2024)" as "two-sums-2024".
std::string slug_of(std::string_view title) {
    constexpr std::size_t longest = 40;
    std::string slug;
    for (const char c : lowered(title)) {
        const bool is_plain = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
        if (slug.size() < longest && (is_plain || (!slug.empty() && !slug.ends_with('-')))) slug += is_plain ? c : '-';
    }
    if (slug.ends_with('-')) slug.pop_back();
    return slug.empty() ? "scene" : slug;
}

/// A file's name may say what its author would not, so only a lesson goes by its name.
std::string new_id(const scene::Scene& scene, const page::Bundle& bundle) {
    const std::string plain = run::find_lesson(scene.name) != nullptr ? scene.name : slug_of(scene.title);
    std::string id = plain;
    for (int number = 2; std::ranges::count(bundle.entries, id, &page::Entry::id) > 0; ++number)
        id = fmt::format("{}-{}", plain, number);
    return id;
}

/// What the decks give away.
std::string steps_text(std::span<const scene::Scene> scenes, const Choices& choices) {
    u64 pins = 0, questions = 0, exercises = 0;
    for (const scene::Scene& scene : scenes) {
        pins += scene.deck.pins.size();
        for (const scene::Slide& slide : scene.deck.pins.empty() ? std::vector{scene.deck.current} : scene.deck.pins) {
            questions += slide.teaching.question ? 1 : 0;
            exercises += slide.teaching.exercise ? 1 : 0;
        }
    }
    std::string text;
    if (pins > 0) text += fmt::format("It has {}, with captions and text.\n", counted(pins, "step"));
    if (questions > 0)
        text += fmt::format("It has the answers to {}, since it checks them.\n", counted(questions, "question"));
    if (exercises > 0) {
        text += fmt::format(choices.solutions ? fmt::runtime("It has the solutions of {}.\n")
                                              : fmt::runtime("It has no solutions for its {}.\n"),
                            counted(exercises, "exercise"));
    }
    return text;
}

/// A line for each state of the entry that the page will refuse. Each is planned as the page will plan it.
std::string refused_states_text(const page::Entry& entry, const run::Tools& page_tools, Control& control) {
    const auto scene = std::make_shared<const scene::Scene>(page::scene_of(entry));
    run::Runner runner(page_tools);
    std::string text;
    const auto check = [&](const scene::Slide& slide, const std::string& name) {
        try {
            page::check_limits(runner.plan(scene, slide.state.setup, control).job());
            if (slide.beside) page::check_limits(runner.plan(scene, slide.beside->setup, control).job());
        } catch (const Error& error) {
            text += fmt::format("Warning: {} of \"{}\" will show an error in place of a picture: {}\n", name,
                                entry.title, split(error.what(), '\n').front());
        }
    };
    check(scene->deck.current, "the opening state");
    for (std::size_t number = 0; const scene::Slide& pin : scene->deck.pins)
        check(pin, fmt::format("step {}", ++number));
    return text;
}

}  // namespace

void check_scenes(std::span<const scene::Scene> scenes, const Choices& choices) {
    for (const scene::Scene& scene : scenes) {
        require_consent(scene, choices);
        combinations_of(scene);
    }
}

Packed pack(std::span<const scene::Scene> scenes, const Choices& choices, const run::Tools& tools, Control& control,
            const Progress& progress) {
    check_scenes(scenes, choices);
    const std::string title = scenes.size() == 1 ? scenes[0].title : "Gridlens";
    Packed packed = {{.title = choices.title.empty() ? title : normalized_text(choices.title)}};
    page::Bundle& bundle = packed.bundle;

    // A lesson needs no cutting down, so its time goes to the second stage.
    const auto own = std::ranges::count_if(scenes, [](const scene::Scene& scene) { return !run::is_built_in(scene); });
    const float first_stage = 0.5F * static_cast<float>(own) / static_cast<float>(scenes.size());
    const float share = first_stage / static_cast<float>(scenes.size());
    std::vector<std::function<void(Results&, Control&)>> compiles;
    std::string identity = bundle.title;
    u64 lessons = 0;
    for (const scene::Scene& scene : scenes) {
        const std::string id = new_id(scene, bundle);
        const float from = share * static_cast<float>(bundle.entries.size());
        Control part(&control, {from, from + share});
        PublicScene made = scene.capture() ? public_capture(scene, id, choices, tools)
                                           : public_scene(scene, id, choices, tools, progress, part);
        bundle.entries.push_back({id, scene.title, scene.topic, scene.summary, std::move(made.text)});
        std::ranges::move(made.compiles, std::back_inserter(compiles));
        identity += ' ' + id;
        if (run::is_built_in(scene)) {
            ++lessons;
        } else {
            packed.manifest +=
                fmt::format("Of \"{}\", the page carries {}.\n", scene.title, fmt::join(made.contents, "; "));
        }
    }
    bundle.id = digest(identity);
    if (lessons > 0) packed.manifest += fmt::format("The page carries {}.\n", counted(lessons, "built-in lesson"));
    packed.manifest += steps_text(scenes, choices);

    Results results(tools.compiler);
    Control compiling(&control, {first_stage, 1});
    compile_each(compiles.size(), "Compiling ahead", progress, compiling,
                 [&](std::size_t at, Control& part) { compiles[at](results, part); });
    bundle.compiled = results.take();
    if (results.lacks_release())
        packed.manifest += "There is no nvcc here, so some of its hardware views assume a number of registers.\n";
    const page::BundleTools in_page(bundle);
    for (const page::Entry& entry : bundle.entries)
        packed.manifest += refused_states_text(entry, in_page.tools(), control);
    return packed;
}

}  // namespace gridlens::page_file
