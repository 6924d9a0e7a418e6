#include "app/figure/carry.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/document/lessons.h"
#include "app/document/needed_code.h"
#include "app/figure/parts.h"
#include "app/scene/standalone.h"
#include "gpu/capture/capture.h"
#include "gpu/core/text.h"

namespace gridlens::figure {
namespace {

Carried withheld(std::string_view reason, Carry enough) {
    return {.contents = {fmt::format("nothing, because {}", reason), enough}};
}

std::string prose_of(const course::Told& spans) {
    std::string prose;
    for (const course::Span& span : spans) {
        const std::string_view mark = span.face == scene::Face::Code ? "`" : "";
        prose += fmt::format("{0}{1}{0}", mark, span.text);
    }
    return prose;
}

/// An exercise, or a question whose answer is hidden, becomes the plain words that the page has of it.
scene::Slide visible_slide(const Page& page, const Visible& visible) {
    scene::Slide slide = page.slide;
    if (!visible.words) return {slide.state, slide.beside};
    scene::Teaching& teaching = slide.teaching;
    if (!teaching.exercise && (!teaching.question || !slide.state.view.hidden)) return slide;
    const course::Passage& passage = page.passage;
    const std::string ask = fmt::format("*{}:* {}", teaching.exercise ? "Exercise" : "Question", prose_of(passage.ask));
    teaching = {passage.working.empty() ? std::string(trimmed(teaching.text + ' ' + ask))
                                        : fmt::format("{} *Solution:* {}", ask, prose_of(passage.working)),
                teaching.to_try};
    return slide;
}

std::string header_list(const std::map<std::string, std::string>& headers) {
    std::vector<std::string_view> names;
    for (const auto& entry : headers) names.push_back(entry.first);
    return fmt::format("the header{} {}", names.size() == 1 ? "" : "s", fmt::join(names, ", "));
}

Carried whole_scene(const Page& page, scene::Deck deck) {
    const scene::Scene& scene = *page.frame.outcome->scene;
    deck.current = page.slide;
    std::string text =
        scene.capture ? "the whole program: its source, its data and its output" : "the whole scene and all its code";
    if (const auto headers = scene::local_headers(scene); !headers.empty()) text += ", " + header_list(headers);
    if (!deck.pins.empty())
        text += fmt::format(", and {} with any answers and solutions", counted(deck.pins.size(), "pin"));
    return {scene::scene_text(scene, deck), {text}};
}

Carried captured_state(const scene::Scene& scene, const scene::Slide& slide) {
    auto run = std::make_shared<capture::Capture>(*scene.capture);
    for (std::size_t launch = 0; launch < run->launches.size(); ++launch) {
        if (launch != slide.state.setup.launch && (!slide.beside || launch != slide.beside->setup.launch))
            run->launches[launch].job.reset();
    }
    run->output = run->errors = "";
    for (capture::TextFile& file : run->files) {
        if (const std::filesystem::path path = file.name; path.is_absolute()) file.name = path.filename();
    }
    const scene::Scene alone = {.title = scene.title, .code = run->files[0].text, .capture = run};
    return {scene::scene_text(alone, {slide}),
            {"this state, the program's source and calls, and up to 8 MiB of the data that this launch started from"}};
}

/// Anyone who has Gridlens has such code already.
bool is_from_lesson(const scene::Scene& scene) {
    return scene.headers.empty() && std::ranges::any_of(document::lessons(), [&](const document::Lesson& lesson) {
               return lesson.text.find("'''\n" + scene.code + "'''") != std::string_view::npos;
           });
}

bool has_unseen_code(const scene::Scene& scene, const Page& page, const Visible& visible) {
    return std::ranges::any_of(frames_of(page), [&](const document::Frame* frame) {
        return std::ranges::any_of(
            scene::listing_of(scene, frame->outcome->setup.values).lines,
            [&](const scene::ListedLine& line) { return !visible.code_lines.contains(line.number); });
    });
}

}  // namespace

Carried Carrier::carried(const Page& page, const Visible& visible) {
    if (carry_ == Carry::None) return {.contents = {"nothing but the picture"}};
    if (carry_ == Carry::All) return whole_scene(page, deck_);
    try {
        return carried_state(page, visible);
    } catch (const Error&) {
        return withheld("the kernels could not be compiled apart from the rest of the code", Carry::All);
    }
}

Carried Carrier::carried_state(const Page& page, const Visible& visible) {
    scene::Scene scene = *page.frame.outcome->scene;
    const scene::Slide slide = visible_slide(page, visible);
    if (scene.capture) {
        return carry_ == Carry::State ? captured_state(scene, slide)
                                      : withheld("redrawing would take the program's source and data", Carry::State);
    }
    if (is_from_lesson(scene))
        return {scene::slide_scene_text(scene, slide), {"this state, and a built-in lesson's code"}};
    if (carry_ == Carry::Shown && !visible.code) return withheld("the picture shows no code", Carry::State);

    std::vector<const document::Outcome*> runs;
    std::string key;
    for (const document::Frame* frame : frames_of(page)) {
        runs.push_back(frame->outcome.get());
        key += compile::content_key(frame->outcome->listing.source);
    }
    const auto [entry, is_new] = needed_.try_emplace({key, visible.code_lines});
    if (is_new) entry->second = document::needed_code(runs, visible.code_lines, control_);
    if (!entry->second) throw BadInput("The code cannot be cut down.");
    scene = scene::with_code(scene, entry->second->code);
    scene.headers = entry->second->headers;

    std::string text = has_unseen_code(scene, page, visible)
                           ? "this state and the kernels' code, including lines that are not in the picture"
                           : "this state and the code that is in the picture";
    if (!scene.headers.empty()) text += ", with what the kernels need from " + header_list(scene.headers);
    return {scene::slide_scene_text(scene, slide), {text}};
}

}  // namespace gridlens::figure
