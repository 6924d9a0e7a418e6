#include "app/figure/carry.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "app/run/lessons.h"
#include "app/scene/captured.h"
#include "app/scene/carried_images.h"
#include "app/scene/write_scene.h"
#include "gpu/base/text.h"
#include "gpu/capture/format/capture.h"

namespace gridlens::figure {
namespace {

Contents withheld(std::string_view reason, Carry enough) {
    return {fmt::format("nothing, because {}", reason), enough};
}

std::string prose_of(const course::RichText& spans) {
    std::string prose;
    for (const course::Span& span : spans) {
        const std::string_view mark = span.face == scene::Face::Code ? "`" : "";
        prose += fmt::format("{0}{1}{0}", mark, span.text);
    }
    return prose;
}

/// An exercise, or a question whose answer is hidden, becomes the plain words that the page has of it.
scene::Slide visible_slide(const FigurePage& page, const Visible& visible) {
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

std::string file_name_of(const scene::ImageFill& fill) { return std::filesystem::path(fill.name).filename().string(); }

/// Adds the scene's pictures to the words, unless they make the text too large for a figure to be opened.
Carried with_images(Carried carried, const scene::Scene& scene) {
    const std::string pictures = picture_list(scene);
    if (pictures.empty()) return carried;
    if (carried.scene_text.size() > scene::most_carried_bytes)
        return {.contents = {"nothing, because the scene's pictures are too large for a figure to hold"}};
    carried.contents.text += ", and " + pictures;
    return carried;
}

/// Whether the figure shows the picture that fills the buffer, or what the launch makes of it.
bool shows_image(const run::Frame& frame, const scene::BufferSpec& spec) {
    const scene::View& view = frame.view;
    const std::vector<Buffer>& buffers = frame.outcome->job().buffers;
    const auto number =
        static_cast<std::size_t>(std::ranges::find(buffers, spec.name, &Buffer::name) - buffers.begin());
    const bool has_colours = view.kind == scene::ViewKind::Mapping || view.kind == scene::ViewKind::Arrays;
    // A camera may leave out what the user did not want seen.
    return has_colours && view.colouring == scene::Colouring::Value && !view.memory_camera && !view.hidden &&
           (number == run::shown_buffer(*frame.outcome, view) || frame.outcome->summary().buffers[number].read > 0);
}

/// `scene` may have been cut down from the page's own.
Carried slide_scene(const scene::Scene& scene, const scene::Slide& slide, const Contents& contents,
                    const FigurePage& page, Carry carry) {
    for (const scene::BufferSpec& buffer : scene.buffers) {
        if (carry != Carry::Shown || !buffer.image) continue;
        if (shows_image(page.frame, buffer) || (page.beside && shows_image(*page.beside, buffer))) continue;
        const std::string name = file_name_of(*buffer.image);
        return {.contents = withheld(fmt::format("redrawing would take the picture {}, which is not shown", name),
                                     Carry::State)};
    }
    std::vector<const Job*> jobs = {&page.frame.outcome->job()};
    if (page.beside) jobs.push_back(&page.beside->outcome->job());
    const scene::Scene least = scene::with_least_images(scene, jobs);
    return with_images({scene::plain_scene_text(least, {slide}), contents}, least);
}

Carried whole_scene(const FigurePage& page, scene::Deck deck) {
    const scene::Scene& scene = *page.frame.outcome->scene;
    deck.current = page.slide;
    std::string text =
        scene.capture() ? "the whole program: its source, its data and its output" : "the whole scene and all its code";
    const scene::Headers headers = page.frame.outcome->tools().compiler.local_headers(scene);
    if (!headers.empty()) text += ", " + header_list(headers);
    if (!deck.pins.empty())
        text += fmt::format(", and {} with any answers and solutions", counted(deck.pins.size(), "pin"));
    return with_images({scene::scene_text(scene, deck, scene::Destination::Embedded, headers), {text}}, scene);
}

Carried captured_state(const scene::Scene& scene, const scene::Slide& slide) {
    auto run = std::make_shared<capture::Capture>(*scene.capture());
    for (std::size_t launch = 0; launch < run->launches.size(); ++launch) {
        if (launch != slide.state.setup.launch && (!slide.beside || launch != slide.beside->setup.launch))
            run->launches[launch].job.reset();
    }
    run->output = run->errors = "";
    for (capture::TextFile& file : run->files) {
        if (const std::filesystem::path path = file.name; path.is_absolute()) file.name = path.filename();
    }
    scene::Scene alone = scene::with_capture({.code = run->files[0].text}, run);
    alone.title = scene.title;
    return {scene::scene_text(alone, {slide}),
            {"this state, the program's source and calls, and up to 8 MiB of the data that this launch started from"}};
}

/// The shown launches, and those of any kernel that starts in the picture.
std::set<std::size_t> visible_launches(const Runs& runs, const Visible& visible) {
    std::set<std::size_t> launches;
    for (const auto& run : runs) {
        for (std::size_t number = 0; number < run->launch_count(); ++number) {
            const std::string& entry = run->job().launches[number].entry;
            const ptx::Program& program = *run->job().program;
            const ptx::SourceFunction& kernel = program.debug.functions.at(entry);
            if (entry == run->launch().entry ||
                visible.code_lines.contains(program.module.user_line({kernel.file, kernel.line})))
                launches.insert(number);
        }
    }
    return launches;
}

/// The speed and host views cover every launch, and the Memory view can be of a buffer that only another launch uses.
bool depends_on_other_launches(const run::Frame& frame) {
    if (frame.view.kind == scene::ViewKind::Speed || frame.view.kind == scene::ViewKind::Host) return true;
    const auto buffer = run::shown_buffer(*frame.outcome, frame.view);
    return buffer && std::ranges::count(frame.outcome->launch().arguments, buffer, &Argument::buffer) == 0;
}

std::string code_text(const scene::Scene& scene, const Runs& runs, const Visible& visible) {
    const auto is_visible = [&](const scene::ListedLine& line) {
        return visible.code_lines.contains(line.number) || trimmed(line.text).empty();
    };
    const bool is_all_visible = std::ranges::all_of(runs, [&](const auto& run) {
        return std::ranges::all_of(scene::listing_of(scene, run->setup.values).lines, is_visible);
    });
    std::string text = is_all_visible ? "the code that is in the picture" : "the code that its kernels need";
    if (!is_all_visible && !visible.code_lines.empty()) text += ", some of which is not in the picture";
    if (!scene.headers.empty()) text += ", with parts of " + header_list(scene.headers);
    return text;
}

}  // namespace

std::string header_list(const std::map<std::string, std::string>& headers) {
    return fmt::format("the header{} {}", headers.size() == 1 ? "" : "s", fmt::join(std::views::keys(headers), ", "));
}

bool is_from_lesson(const scene::Scene& scene) {
    return scene.headers.empty() && std::ranges::any_of(run::lessons(), [&](const run::Lesson& lesson) {
               return lesson.text.find("'''\n" + scene.code + "'''") != std::string_view::npos;
           });
}

std::string picture_list(const scene::Scene& scene) {
    std::set<std::string> pictures;
    for (const scene::BufferSpec& buffer : scene.buffers) {
        if (!buffer.image) continue;
        const scene::Pixels& pixels = buffer.image->image->pixels();
        pictures.insert(fmt::format("{} at {} × {} pixels", file_name_of(*buffer.image), pixels.width, pixels.height));
    }
    if (pictures.empty()) return {};
    return fmt::format("the picture{} {}", pictures.size() == 1 ? "" : "s", fmt::join(pictures, ", "));
}

Carried Carrier::carried(const FigurePage& page, const Visible& visible) {
    if (carry_ == Carry::None) return {.contents = {"nothing but the picture"}};
    if (carry_ == Carry::All) return whole_scene(page, deck_);
    const scene::Scene& scene = *page.frame.outcome->scene;
    scene::Slide slide = visible_slide(page, visible);
    if (scene.capture()) {
        if (carry_ == Carry::State) return captured_state(scene, slide);
        return {.contents = withheld("redrawing would take the program's source and data", Carry::State)};
    }
    if (is_from_lesson(scene))
        return slide_scene(scene, slide, {"this state and a built-in lesson's code"}, page, carry_);
    if (carry_ == Carry::Shown && !visible.code)
        return {.contents = withheld("the picture shows no code", Carry::State)};

    Runs runs = {page.frame.outcome};
    if (page.beside) runs.push_back(page.beside->outcome);
    if (std::exchange(cut_runs_, runs) != runs) cuts_.clear();
    const auto [entry, is_new] = cuts_.try_emplace(visible.code_lines);
    if (is_new) entry->second = cut_for(page, visible);
    const ReducedScene& cut = entry->second;
    if (!cut.scene) return {.contents = cut.contents};
    slide.state.setup = cut.setups.front();
    if (slide.beside) slide.beside->setup = cut.setups.back();
    return slide_scene(*cut.scene, slide, cut.contents, page, carry_);
}

Carrier::ReducedScene Carrier::cut_for(const FigurePage& page, const Visible& visible) const {
    constexpr std::string_view inseparable = "the kernels do not compile without the rest of the code";
    try {
        const std::set<std::size_t> kept = visible_launches(cut_runs_, visible);
        const bool needs_all =
            kept.size() < page.frame.outcome->launch_count() &&
            (depends_on_other_launches(page.frame) || (page.beside && depends_on_other_launches(*page.beside)));
        const auto fewer = needs_all ? std::nullopt : with_only_launches(cut_runs_, kept, control_);
        if (!fewer && carry_ == Carry::Shown)
            return {withheld("redrawing would take a kernel that is not in the picture", Carry::State)};
        const Runs& runs = fewer ? *fewer : cut_runs_;
        const auto sources = needed_code(runs, visible.code_lines, control_);
        if (!sources) return {withheld(inseparable, Carry::All)};
        scene::Scene scene = scene::with_code(*runs[0]->scene, sources->code);
        scene.headers = sources->headers;
        ReducedScene cut = {{"this state and " + code_text(scene, runs, visible)}, std::move(scene)};
        for (const auto& run : runs) cut.setups.push_back(run->setup);
        return cut;
    } catch (const BadInput&) {
        return {withheld(inseparable, Carry::All)};
    } catch (const Unsupported&) {
        return {withheld("the code cannot be compiled here, to find what its kernels need", Carry::All)};
    }
}

}  // namespace gridlens::figure
