#include "app/figure/pages.h"

#include <fmt/format.h>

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
                      state.view.kind != scene::ViewKind::Mapping);
}

/// The slide with its question posed, and its answers hidden or not as they were.
Slide asked(const Slide& slide) {
    Slide result = course::posed(slide, course::figure_seed);
    if (slide.teaching.question) scene::hide_answers(result, slide.state.view.hidden);
    return result;
}

}  // namespace

FigurePages::FigurePages(std::shared_ptr<const scene::Scene> scene, const scene::Deck& deck, Steps steps,
                         run::Runner& runner, Control& control, views::Timing timing)
    : scene_(std::move(scene)), steps_(steps), runner_(runner, timing), control_(control) {
    switch (steps) {
        case Steps::None: add(asked(deck.current)); break;
        case Steps::Launch: add_steps(deck.current, Grain::Launch); break;
        case Steps::Block: add_steps(deck.current, Grain::Block); break;
        case Steps::Barrier: add_steps(deck.current, Grain::Barrier); break;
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
    PlannedPage& entry = entries_.emplace_back(std::move(slide), scene ? std::move(scene) : scene_);
    // The layout needs every page's words beforehand.
    if (scene::teaches(entry.slide)) entry.passage = course::passage_of(entry.slide, sources_of(entries_.size() - 1));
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
        const PlannedPage step = std::exchange(entries_, {}).front();
        last_.reset();
        current = {step.slide.state, step.slide.beside, plain_text(step.passage.headline)};
    }
    run::Position position = {0, {grain, current.state.cursor.order, std::nullopt}};
    if (grain != Grain::Launch) position.cursor.time = Time{};
    while (true) {
        control_.throw_if_cancelled();
        Slide slide = current;
        run::show_launch(slide.state, position.launch);
        const auto& run = runner_.run_of(scene_, slide.state.setup, control_);
        if (run::wave_count(*run.outcome, position.cursor.order) == 0) position.cursor.time.reset();
        slide.state.cursor = position.cursor;
        add(std::move(slide));
        const run::Position next = run.timeline->moved(position.cursor, {}, control_);
        if (next == position) return;
        position = next;
    }
}

FigurePage FigurePages::page(std::size_t number) {
    control_.throw_if_cancelled();
    const PlannedPage& entry = entries_.at(number);
    const auto& [main, beside, names] = sources_of(number);
    if (!beside) return {entry.slide, main.frame, std::nullopt, main.diagram, nullptr, entry.passage};
    return {entry.slide, main.frame, beside->frame, main.diagram, beside->diagram, entry.passage};
}

const course::FactSources& FigurePages::sources_of(std::size_t number) {
    if (!last_ || last_->first != number)
        last_ = {number, runner_.show(entries_[number].scene, entries_[number].slide, control_)};
    return last_->second;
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
    for (const std::size_t number : numbers) {
        series.stepping |= in_flight(entries_[number].slide);
        if (scene::teaches(entries_[number].slide)) series.passages.push_back(entries_[number].passage);
    }
    for (const PlannedPage& entry : entries_) {
        const std::string text = headline_of(entry.slide, entry.passage, *scene_);
        if (series.headlines.empty() || series.headlines.back() != text) series.headlines.push_back(text);
    }
    series.each_page = [this, numbers = std::move(numbers)](const std::function<void(const FigurePage&)>& visit) {
        for (const std::size_t number : numbers) visit(page(number));
    };
    return series;
}

}  // namespace gridlens::figure
