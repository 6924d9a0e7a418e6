#include "app/figure/pages.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/course/exercise.h"
#include "app/course/question.h"
#include "app/run/commands.h"
#include "gpu/base/text.h"

namespace gridlens::figure {
namespace {

using scene::Grain;
using scene::Slide;

bool in_flight(const Slide& slide) { return slide.state.cursor.time || (slide.beside && slide.beside->cursor.time); }

/// What decides which cards a slide has.
auto kind_of(const Slide& slide) {
    const scene::State& state = slide.state;
    return std::tuple(slide.beside.has_value(), in_flight(slide),
                      state.cursor.time ? state.cursor.grain : Grain::Launch, state.selection != scene::Selection{},
                      state.view.subject != scene::Subject::Mapping);
}

/// With its question posed, and its answers hidden or not as they were.
Slide asked(const Slide& slide) {
    Slide result = course::posed(slide, course::figure_seed);
    if (slide.teaching.question) scene::hide_answers(result, slide.state.view.hidden);
    return result;
}

}  // namespace

FigurePages::FigurePages(std::shared_ptr<const scene::Scene> scene, const scene::Deck& deck, Steps steps,
                         run::Runner& runner, Control& control, views::Timing timing)
    : scene_(std::move(scene)), steps_(steps), runner_(runner), control_(control), timing_(timing) {
    switch (steps) {
        case Steps::None: add(asked(deck.current)); break;
        case Steps::Launch: add_steps(deck.current, Grain::Launch); break;
        case Steps::Block: add_steps(deck.current, Grain::Block); break;
        case Steps::Warp: add_steps(deck.current, Grain::Warp); break;
        case Steps::Line: add_steps(deck.current, Grain::Line); break;
        case Steps::Lesson: add_pins(deck); break;
    }
}

void FigurePages::add(Slide slide, std::shared_ptr<const scene::Scene> scene) {
    if (entries_.size() == most_pages) {
        throw Unsupported(fmt::format("steps by {} would make more than {} pages, which is the limit; {}",
                                      steps_words.at(static_cast<std::size_t>(steps_)), grouped(most_pages),
                                      steps_ == Steps::Lesson ? "split the class into several scenes"
                                                              : "choose a coarser step, make the launch smaller, or "
                                                                "pin the moments that matter and export the lesson"));
    }
    Entry& entry = entries_.emplace_back(std::move(slide), scene ? std::move(scene) : scene_);
    if (!scene::teaches(entry.slide)) return;
    // The layout needs every page's words beforehand.
    const FigurePage made = page(entries_.size() - 1);
    course::FactSources readings = {{made.frame, made.diagram}};
    if (made.beside) readings.beside = {*made.beside, made.diagram_beside};
    last_page_->second.passage = entry.passage = course::passage_of(entry.slide, readings);
}

void FigurePages::add_pins(const scene::Deck& deck) {
    if (deck.pins.empty()) add(asked(deck.current));
    for (const Slide& pin : deck.pins) {
        Slide slide = asked(pin);
        add(slide);
        const auto& exercise = pin.teaching.exercise;
        if (!slide.state.view.hidden && !exercise) continue;
        scene::hide_answers(slide, false);
        add(slide, exercise ? course::solved(*scene_, *exercise) : scene_);
    }
}

void FigurePages::add_steps(Slide current, Grain grain) {
    if (scene::teaches(current)) {
        // A step's words are about its own moment, so only its headline goes on every page.
        add(asked(current));
        const Entry step = std::exchange(entries_, {}).front();
        last_page_.reset();
        current = {step.slide.state, step.slide.beside, plain_text(step.passage.headline)};
    }
    run::Position position = {0, {grain, current.state.cursor.order, std::nullopt}};
    if (grain != Grain::Launch) position.cursor.time = Time{};
    while (true) {
        control_.throw_if_cancelled();
        Slide slide = current;
        run::show_launch(slide.state, position.launch);
        const Run& run = run_of(scene_, slide.state.setup);
        if (run::wave_count(*run.outcome, position.cursor.order) == 0) position.cursor.time.reset();
        slide.state.cursor = position.cursor;
        add(std::move(slide));
        const run::Position next = run.timeline->moved(position.cursor, {}, control_);
        if (next == position) return;
        position = next;
    }
}

FigurePages::Run& FigurePages::run_of(const std::shared_ptr<const scene::Scene>& scene, const scene::Setup& setup) {
    const auto is_it = [&](const Run& run) { return run.outcome->scene == scene && run.outcome->setup == setup; };
    if (runs_.size() == 2 && is_it(runs_[0])) std::swap(runs_[0], runs_[1]);
    if (!runs_.empty() && is_it(runs_.back())) return runs_.back();
    if (runs_.size() == 2) runs_.erase(runs_.begin());
    const auto outcome = runner_.run(scene, setup, control_);
    return runs_.emplace_back(outcome, std::make_unique<run::Timeline>(outcome));
}

run::Frame FigurePages::frame_of(const Entry& entry, const scene::State& state, views::ViewCache& cache,
                                 std::shared_ptr<const views::Diagram>& diagram) {
    const Run& run = run_of(entry.scene, state.setup);
    run::Frame frame = run::complete_frame(run.outcome, state, *run.timeline, control_);
    if (state.view.subject == scene::Subject::Mapping) return frame;
    diagram = views::make_diagram(frame, cache, control_, timing_);
    frame.marked = diagram->marked_line();
    return frame;
}

FigurePage FigurePages::page(std::size_t number) {
    control_.throw_if_cancelled();
    if (!last_page_ || last_page_->first != number) {
        const Entry& entry = entries_.at(number);
        const Slide& slide = entry.slide;
        FigurePage page = {.slide = slide, .passage = entry.passage};
        page.frame = frame_of(entry, slide.state, cache_, page.diagram);
        if (slide.beside) page.beside = frame_of(entry, *slide.beside, cache_beside_, page.diagram_beside);
        last_page_ = {number, std::move(page)};
    }
    return last_page_->second;
}

std::vector<std::size_t> FigurePages::laid_out_with(std::size_t number) const {
    std::vector<std::size_t> numbers;
    for (std::size_t other = 0; other < entries_.size(); ++other) {
        const Slide &mine = entries_[number].slide, &theirs = entries_[other].slide;
        // A lesson's step leaves no room for what other steps show, since its words need some.
        if (steps_ != Steps::Lesson || (kind_of(mine) == kind_of(theirs) && mine.teaching == theirs.teaching))
            numbers.push_back(other);
    }
    return numbers;
}

PageSeries FigurePages::series(std::vector<std::size_t> numbers) {
    PageSeries series = {.paired = entries_.at(numbers.at(0)).slide.beside.has_value()};
    series.stepping =
        std::ranges::any_of(numbers, [&](std::size_t number) { return in_flight(entries_[number].slide); });
    for (const std::size_t number : numbers) {
        if (scene::teaches(entries_[number].slide)) series.passages.push_back(entries_[number].passage);
    }
    for (const Entry& entry : entries_) {
        const std::string text = headline_of(entry.slide, entry.passage, *scene_);
        if (series.headlines.empty() || series.headlines.back() != text) series.headlines.push_back(text);
    }
    series.each_page = [this, numbers = std::move(numbers)](const std::function<void(const FigurePage&)>& visit) {
        for (const std::size_t number : numbers) visit(page(number));
    };
    return series;
}

}  // namespace gridlens::figure
