// The left panel: the scene's sliders and switches, the grid, the colouring, and the launch in numbers.
#include <fmt/format.h>

#include <cmath>

#include "app/picture/labels.h"
#include "app/run/commands.h"
#include "app/ui/exhibits.h"
#include "app/ui/panels.h"
#include "app/ui/widgets.h"
#include "gpu/base/text.h"

namespace gridlens::ui {
namespace {

using picture::Align;
using picture::Font;

/// A wide range is logarithmic, so that 100 and 16 million are both within reach.
struct Scale {
    double min = 0, span = 0;

    bool linear() const { return span <= 128; }
    double position(i64 value) const {
        const double offset = std::max(static_cast<double>(value) - min, 0.0);
        return span == 0 ? 0 : linear() ? offset / span : std::log1p(offset / 4) / std::log1p(span / 4);
    }
    double value(double at) const { return min + (linear() ? at * span : 4 * std::expm1(at * std::log1p(span / 4))); }
};

i64 dragged_value(const scene::Slider& slider, const Scale& scale, double at, float pixels) {
    if (at <= 0 || at >= 1) return at <= 0 ? slider.min : slider.max;
    const auto value = static_cast<i64>(std::llround(std::clamp(scale.value(at), -9e18, 9e18)));
    // The powers of two are the values that people aim for.
    const auto round = static_cast<i64>(
        std::exp2(std::round(std::log2(static_cast<double>(std::clamp<i64>(value, 1, i64{1} << 62))))));
    const bool snaps = !scale.linear() && std::abs(scale.position(round) - at) * pixels < 1;
    return std::clamp(snaps ? round : value, slider.min, slider.max);
}

void draw_slider(App& app, scene::Slider slider, Rect area) {
    slider.value = app.state().setup.values.at(slider.name);
    if (const auto value = slider_control(app, slider, Font::Code, area))
        run::set_value(app.state(), slider.name, *value);
}

void draw_sliders(App& app, Rect& area, bool of_block, const std::string& title) {
    bool titled = false;
    for (const scene::Slider& slider : app.scene().sliders) {
        if (slider.sizes_block != of_block) continue;
        if (!std::exchange(titled, true)) section(app, area, title);
        draw_slider(app, slider, area.cut_top(value_control_height(app)));
    }
}

void draw_hand_grid(App& app, Rect line) {
    scene::State& state = app.state();
    const int axes = app.scene().launches[state.setup.launch].dimensions;
    const float width = line.width() / static_cast<float>(axes);
    for (int axis = 0; axis < axes; ++axis) {
        Rect cell = line.cut_left(width);
        label(app, cell.cut_left(app.style().px(13)), {{axis_name(axis)}, Font::Code, app.style().theme.ink}, 13);
        if (axis + 1 < axes) cell.cut_right(app.style().px(8));
        const auto typed =
            number_entry(app, fmt::format("gridDim.{}", axis_name(axis)), cell, state.setup.hand_grid[axis]);
        if (!typed) continue;
        if (!std::in_range<u32>(*typed)) {
            app.tell("gridDim is unsigned: it holds 0 to 4,294,967,295.", true);
            continue;
        }
        Dim3 grid = state.setup.hand_grid;
        grid[axis] = static_cast<u32>(*typed);
        run::set_hand_grid(state, grid);
    }
}

void draw_grid(App& app, Rect& area) {
    const picture::Style& style = app.style();
    scene::State& state = app.state();
    section(app, area, "GRID");
    const std::vector<scene::GridMode> modes = run::grid_modes(app.scene(), state.setup);
    const scene::GridMode mode = run::grid_mode(app.scene(), state.setup);
    constexpr std::array words = {"As written", "Round up", "Down", "By hand"}, brief = {"Scene", "Up", "Down", "Hand"};
    std::vector<std::string> texts(modes.size());
    std::ranges::transform(modes, texts.begin(), [&](auto each) {
        return (modes.size() > 3 ? brief : words).at(static_cast<std::size_t>(each));
    });
    if (const auto chosen = choice(app, area.cut_top(style.px(27)), texts,
                                   std::ranges::find(modes, mode) - modes.begin(), "How many blocks (G)")) {
        run::set_grid_mode(app.scene(), state, modes[*chosen]);
    }
    area.cut_top(style.px(6));
    if (run::grid_mode(app.scene(), state.setup) == scene::GridMode::ByHand)
        return draw_hand_grid(app, area.cut_top(style.px(24)));

    const std::vector<std::string> sums = picture::grid_sums(app.scene(), state.setup, state.view.hidden);
    for (std::size_t axis = 0; axis < sums.size(); ++axis) {
        const std::vector<picture::Run> runs = {
            {fmt::format("{}: {}", axis_name(static_cast<int>(axis)), sums[axis]), Font::Code, style.theme.ink}};
        const float size = size_to_fit(style, runs, style.text_size(13), style.text_size(11), area.width());
        picture::Drawing drawing;
        area.cut_top(flow(drawing, style, runs, size, {area.left, area.top}, area.width(), size * 1.8F));
        app.canvas.paint(drawing);
    }
}

void draw_launches(App& app, Rect& area) {
    const std::vector<scene::LaunchSpec>& launches = app.scene().launches;
    if (launches.size() < 2) return;
    section(app, area, "LAUNCHES");
    for (std::size_t i = 0; i < launches.size(); ++i) {
        const std::string text = fmt::format("{} · {}", i, launches[i].kernel);
        if (button(app, area.cut_top(app.style().px(25)), text, "Show this launch (L)",
                   i == app.state().setup.launch)) {
            run::show_launch(app.state(), i);
        }
        area.cut_top(app.style().px(3));
    }
}

void draw_colouring(App& app, Rect& area) {
    const picture::Style& style = app.style();
    section(app, area, "COLOUR BY");
    scene::Colouring& colouring = app.state().view.colouring;
    if (const auto chosen = choice(app, area.cut_top(style.px(27)), {"Block", "Warp", "Thread", "SM"},
                                   static_cast<std::size_t>(colouring), "What the hues mean (C)")) {
        colouring = static_cast<scene::Colouring>(*chosen);
    }
}

void draw_counts(App& app, Rect& area) {
    const run::Outcome* outcome = app.outcome();
    if (outcome == nullptr || outcome->summary().refusal) return;
    const picture::Style& style = app.style();
    const ThreadCounts& counts = outcome->summary().threads;
    const bool hidden = app.frame().view.hidden;
    section(app, area, app.main.live.stale() ? "AN EARLIER LAUNCH" : "THIS LAUNCH");
    const auto row = [&](const std::string& name, const std::string& value, picture::Colour colour) {
        Rect line = area.cut_top(style.px(21));
        const std::string shown = hidden ? "?" : value;
        label(app, line.cut_right(style.width(shown, Font::TextBold, style.text_size(13)) + 2),
              {shown, Font::TextBold, colour}, 13, Align::Right);
        label(app, line, {name, Font::Text, colour}, 13);
    };
    const picture::Colour ink = app.main.live.stale() ? style.theme.muted : style.theme.ink;
    row("Blocks", grouped(outcome->shape().grid.count()), ink);
    row("Threads", grouped(counts.launched), ink);
    row("Working", grouped(counts.working()), ink);
    row("Masked", grouped(counts.masked), ink);
    if (!hidden && counts.not_run > 0) row("Not run", grouped(counts.not_run), ink);
    if (!hidden && counts.out_of_bounds > 0) row("Out of bounds", grouped(counts.out_of_bounds), style.theme.bad);
    row("Warps", grouped(counts.warps), ink);
    row("   partly masked", grouped(counts.partly_masked_warps), ink);
    if (!hidden && counts.fully_masked_warps > 0) row("   fully masked", grouped(counts.fully_masked_warps), ink);
    if (hidden) return;
    area.cut_top(style.px(5));
    Rect bar = area.cut_top(style.px(8));
    const float per_thread = bar.width() / static_cast<float>(counts.launched);
    fill(app, bar, style.theme.masked);
    fill(app, bar.cut_left(per_thread * static_cast<float>(counts.working() - counts.out_of_bounds)),
         style.theme.accent);
    fill(app, bar.cut_left(per_thread * static_cast<float>(counts.out_of_bounds)), style.theme.outside);
}

}  // namespace

float value_control_height(const App& app) { return std::round(app.style().text_size(13) * 3.3F); }

std::optional<i64> slider_control(App& app, const scene::Slider& slider, Font font, Rect area) {
    const picture::Style& style = app.style();
    Rect line = area.cut_top(area.height() * 0.56F);
    const float digits = font == Font::Code || slider.max >= 100'000 ? 6.4F : 4.6F;
    const Rect entry = line.cut_right(std::min(style.text_size(13) * digits, line.width() * 0.5F));
    label(app, line, {slider.label, font, style.theme.ink}, font == Font::Code ? 13.5F : 13);
    const auto typed = number_entry(app, slider.name, entry, slider.value);
    const Scale scale = {static_cast<double>(slider.min),
                         static_cast<double>(slider.max) - static_cast<double>(slider.min)};
    const auto at = track(app, slider.name, area, scale.position(slider.value));
    return at ? dragged_value(slider, scale, *at, area.width()) : typed;
}

void draw_value_control(App& app, const std::string& name, Rect area) {
    const scene::Scene& scene = app.scene();
    if (const auto slider = std::ranges::find(scene.sliders, name, &scene::Slider::name);
        slider != scene.sliders.end()) {
        return draw_slider(app, *slider, area);
    }
    const auto option = std::ranges::find(scene.switches, name, &scene::Switch::name);
    const bool on = app.state().setup.values.at(name) != 0;
    const std::string key =
        option == scene.switches.begin() ? "B" : std::to_string(option - scene.switches.begin() + 1);
    if (toggle(app, area, option->label, on, fmt::format("Changes the kernel's code ({})", key)))
        run::set_value(app.state(), name, on ? 0 : 1);
}

void draw_controls(App& app, Rect area) {
    const picture::Style& style = app.style();
    fill(app, area, style.theme.panel);
    scrolling(app, "controls", area, std::round(style.px(15)), [&](Rect& rest) {
        draw_run_button(app, rest);
        if (scene::awaits_proposal(app.scene())) return;
        const std::vector<views::ViewControl> knobs = knobs_of(app);
        if (!knobs.empty()) section(app, rest, "THIS VIEW");
        for (const views::ViewControl& knob : knobs) draw_knob(app, knob, rest.cut_top(value_control_height(app)));
        if (app.scene().capture()) {
            draw_program(app, rest, area.height());
        } else {
            draw_launches(app, rest);
            draw_sliders(app, rest, false, "DATA");
            draw_sliders(app, rest, true, "BLOCK");
            draw_grid(app, rest);
        }
        rest.cut_top(style.px(4));
        for (const scene::Switch& option : app.scene().switches)
            draw_value_control(app, option.name, rest.cut_top(style.px(28)));
        if (const auto chosen =
                app.scene().capture()
                    ? std::nullopt
                    : choice(app, rest.cut_top(style.px(27)), {"Setup", "Sweep"}, SIZE_MAX,
                             "Edit the sliders, buffers and launches (F3), or try ranges of the sliders (F4)")) {
            app.open_dialog(*chosen == 0 ? Dialog::Setup : Dialog::Sweep);
        }
        if (app.state().view.subject == scene::Subject::Mapping) draw_colouring(app, rest);
        draw_counts(app, rest);
    });
}

}  // namespace gridlens::ui
