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

FigurePages::FigurePages(std::shared_ptr<const scene::Scene> scene, const scene::Deck& deck, Sequence sequence,
                         run::Runner& runner, Control& control, views::Timing timing)
    : scene_(std::move(scene)), sequence_(std::move(sequence)), runner_(runner, timing), control_(control) {
    switch (sequence_.steps) {
        case Steps::None: sequence_.is_single() ? add(asked(deck.current)) : add_values(deck.current); break;
        case Steps::Launch: add_steps(deck.current, Grain::Launch); break;
        case Steps::Block: add_steps(deck.current, Grain::Block); break;
        case Steps::Barrier: add_steps(deck.current, Grain::Barrier); break;
        case Steps::Warp: add_steps(deck.current, Grain::Warp); break;
        case Steps::Line: add_steps(deck.current, Grain::Line); break;
        case Steps::Lesson: add_pins(deck); break;
    }
    if (entries_.empty())
        throw BadInput(
            fmt::format("there is no page {}: the export has {}", sequence_.first, counted(offered_, "page")));
}

void FigurePages::add(Slide slide, std::shared_ptr<const scene::Scene> scene, std::string setting) {
    ++offered_;
    if (offered_ < sequence_.first || offered_ > sequence_.last) return;
    if (entries_.size() == most_pages) {
        throw Unsupported(fmt::format("steps by {} would make more than {} pages, which is the limit; {}",
                                      steps_words.at(static_cast<std::size_t>(sequence_.steps)), grouped(most_pages),
                                      sequence_.steps == Steps::Lesson
                                          ? "split the class into several scenes"
                                          : "choose a coarser step or a range, make the launch smaller, or "
                                            "pin the moments that matter and export the lesson"));
    }
    PlannedPage& entry = entries_.emplace_back(std::move(slide), scene ? std::move(scene) : scene_);
    entry.setting = std::move(setting);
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

/// A step's words are about its own state, so only its headline goes on the pages of other states.
Slide FigurePages::with_headline_only(const Slide& slide) {
    if (!scene::teaches(slide)) return slide;
    const Slide step = asked(slide);
    const course::Passage passage = course::passage_of(step, runner_.show(scene_, step, control_));
    return {step.state, step.beside, plain_text(passage.headline)};
}

void FigurePages::add_values(const Slide& current) {
    const std::string& name = sequence_.slider;
    const auto slider = std::ranges::find(scene_->sliders, name, &scene::Slider::name);
    const auto option = std::ranges::find(scene_->switches, name, &scene::Switch::name);
    Slide slide = with_headline_only(current);
    slide.state.cursor.time.reset();
    // The state beside follows, unless this slider is what sets the two apart.
    const bool both = slide.beside && slide.beside->setup.values.at(name) == slide.state.setup.values.at(name);
    for (const i64 value : sequence_.values) {
        run::set_value(slide.state, name, value);
        if (both) run::set_value(*slide.beside, name, value);
        add(slide, nullptr,
            slider != scene_->sliders.end() ? fmt::format("{} = {}", slider->label, value)
                                            : option->label + (value != 0 ? " on" : " off"));
    }
}

void FigurePages::add_steps(const Slide& given, Grain grain) {
    const Slide current = with_headline_only(given);
    run::Position position = {0, {grain, current.state.cursor.order, std::nullopt}};
    if (grain != Grain::Launch) position.cursor.time = Time{};
    // Barriers belong to a block, so a selection keeps the steps to its own.
    std::optional<u64> only_wave;
    if (grain == Grain::Barrier && current.state.selection != scene::Selection{}) {
        const auto outcome = runner_.run_of(scene_, current.state.setup, control_).outcome;
        if (const auto block = run::focused_block(run::bare_frame(outcome, current.state))) {
            const Order order = run::order_for(*outcome, position.cursor.order);
            const auto blocks = static_cast<u32>(outcome->shape().grid.count());
            only_wave = position_of(order, static_cast<u32>(*block), blocks) / order.together;
            position.launch = current.state.setup.launch;
            position.cursor.time = Time{*only_wave, 0};
        }
    }
    while (offered_ < sequence_.last) {
        control_.throw_if_cancelled();
        Slide slide = current;
        run::show_launch(slide.state, position.launch);
        const auto& run = runner_.run_of(scene_, slide.state.setup, control_);
        if (run::wave_count(*run.outcome, position.cursor.order) == 0) position.cursor.time.reset();
        slide.state.cursor = position.cursor;
        add(std::move(slide));
        const run::Position next = run.timeline->moved(position.cursor, {}, control_);
        if (next == position || (only_wave && (!next.cursor.time || next.cursor.time->wave != *only_wave))) return;
        position = next;
    }
}

FigurePage FigurePages::page(std::size_t number) {
    control_.throw_if_cancelled();
    const PlannedPage& entry = entries_.at(number);
    const auto& [main, beside, names] = sources_of(number);
    if (!beside) return {entry.slide, main.frame, std::nullopt, main.diagram, nullptr, entry.passage, entry.setting};
    return {entry.slide, main.frame, beside->frame, main.diagram, beside->diagram, entry.passage, entry.setting};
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
        if (sequence_.steps != Steps::Lesson || (kind_of(mine) == kind_of(theirs) && mine.teaching == theirs.teaching))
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
