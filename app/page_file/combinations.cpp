#include "app/page_file/combinations.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "app/course/question.h"
#include "app/scene/draft.h"
#include "app/scene/prose.h"
#include "gpu/base/text.h"

namespace gridlens::page_file {
namespace {

/// A switch or a compile-time slider.
struct Axis {
    std::string name;
    i64 min = 0, max = 1;
    std::set<i64> outside;  ///< the values beyond that range which the deck states

    /// A double, because a range may span all 64 bits.
    double count() const {
        return static_cast<double>(static_cast<u64>(max) - static_cast<u64>(min)) + 1 +
               static_cast<double>(outside.size());
    }
};

std::vector<Axis> axes_of(const scene::Scene& scene) {
    std::vector<Axis> axes;
    for (const scene::Slider& slider : scene.sliders) {
        if (slider.constant) axes.push_back({slider.name, slider.min, slider.max});
    }
    if (!axes.empty()) {
        for (const scene::Values& values : stated_values(scene)) {
            for (Axis& axis : axes) {
                if (const i64 value = values.at(axis.name); value < axis.min || value > axis.max)
                    axis.outside.insert(value);
            }
        }
    }
    for (const scene::Switch& option : scene.switches) axes.push_back({option.name});
    return axes;
}

void check_count(const scene::Scene& scene, const std::vector<Axis>& axes) {
    const auto count_text = [](double count) { return group_digits(fmt::format("{:.0f}", count)); };
    double total = 1;
    std::vector<std::string> factors;
    for (const Axis& axis : axes) {
        total *= axis.count();
        factors.push_back(fmt::format("{} of {}", count_text(axis.count()), axis.name));
    }
    if (total <= most_combinations) return;
    const Axis& widest = *std::ranges::max_element(axes, {}, &Axis::count);
    const std::string advice =
        scene::is_switch(scene, widest.name) || widest.count() <= 2
            ? "Take a switch out of the scene."
            : fmt::format("Narrow the range of {0}, in the scene or with --range {0}=A..B.", widest.name);
    throw Unsupported(
        fmt::format("\"{}\" has {} combinations of its switches and compile-time sliders ({}). A page has no compiler, "
                    "and holds at most {} for a scene. {}",
                    scene.title, count_text(total), fmt::join(factors, " × "), most_combinations, advice));
}

}  // namespace

std::vector<scene::Values> stated_values(const scene::Scene& scene) {
    constexpr u64 poses = 512;
    std::set<scene::Values> found;
    const auto add = [&found](const scene::Slide& slide) {
        for (u64 seed = 0; seed < (slide.teaching.question ? poses : 0); ++seed)
            found.insert(course::posed(slide, seed).state.setup.values);
        found.insert(slide.state.setup.values);
        if (slide.beside) found.insert(slide.beside->setup.values);
    };
    add(scene.deck.current);
    std::ranges::for_each(scene.deck.pins, add);
    return {found.begin(), found.end()};
}

std::vector<scene::Values> combinations_of(const scene::Scene& scene) {
    const std::vector<Axis> axes = axes_of(scene);
    check_count(scene, axes);
    std::vector<scene::Values> combinations = {scene.deck.current.state.setup.values};
    for (const Axis& axis : axes) {
        std::set<i64> values = axis.outside;
        for (i64 step = 0; step <= axis.max - axis.min; ++step) values.insert(axis.min + step);
        for (const scene::Values& before : std::exchange(combinations, {})) {
            for (const i64 value : values) combinations.emplace_back(before)[axis.name] = value;
        }
    }
    return combinations;
}

void set_range(std::vector<scene::Scene>& scenes, std::string_view assignment) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) throw BadInput(fmt::format("--range needs NAME=A..B, not {}", assignment));
    const std::string name(trimmed(assignment.substr(0, equals)));
    const std::vector<scene::ValueRange> ranges = scene::parse_choices(assignment.substr(equals + 1), "--range");
    if (ranges.size() != 1) throw BadInput(fmt::format("--range needs one range, NAME=A..B, not {}", assignment));
    const i64 min = evaluate_integer(ranges[0].from, {}), max = evaluate_integer(ranges[0].to, {});
    if (min > max) throw BadInput(fmt::format("--range {} has no values", assignment));

    std::set<std::string> known;
    for (scene::Scene& scene : scenes) {
        for (const scene::Slider& slider : scene.sliders) known.insert(slider.name);
        if (std::ranges::count(scene.sliders, name, &scene::Slider::name) == 0) continue;
        scene::Draft draft = scene::draft_of(scene);
        scene::SliderDraft& slider = *std::ranges::find(draft.sliders, name, &scene::SliderDraft::name);
        std::tie(slider.min, slider.max, slider.value) = std::tuple(min, max, std::clamp(slider.value, min, max));
        // A step's words speak of its own values, so only the opening state moves into the range.
        scene::Deck deck = scene.deck;
        i64& opening = deck.current.state.setup.values.at(name);
        if (!scene::teaches(deck.current)) opening = std::clamp(opening, min, max);
        scene = scene::with_draft(scene, draft);
        scene.deck = std::move(deck);
    }
    if (!known.contains(name)) {
        throw BadInput(fmt::format("--range: there is no slider named {}{}", name,
                                   scene::suggestion(name, {known.begin(), known.end()})));
    }
}

}  // namespace gridlens::page_file
