#include "app/ui/panels/controls_panel.h"

#include <fmt/format.h>

#include "app/picture/labels.h"
#include "app/run/commands.h"
#include "app/ui/panels/value_controls.h"
#include "gpu/base/text.h"

namespace gridlens::ui {

void ControlsPanel::next_launch() {
    run::show_launch(document_.state(), (document_.state().setup.launch + 1) % document_.scene()->launch_count());
}

void ControlsPanel::next_grid_mode() {
    const scene::Scene& scene = *document_.scene();
    const std::vector<scene::GridMode> modes = scene.launch_list->grid_modes(scene, document_.state().setup);
    const auto now =
        std::ranges::find(modes, scene.launch_list->grid_mode(scene, document_.state().setup)) - modes.begin();
    run::set_grid_mode(scene, document_.state(), modes[(now + 1) % modes.size()]);
}

void ControlsPanel::flip_switch(std::size_t number) {
    if (number >= document_.scene()->switches.size()) return;
    const std::string& name = document_.scene()->switches[number].name;
    run::set_value(document_.state(), name, document_.state().setup.values.at(name) != 0 ? 0 : 1);
}

void ControlsPanel::draw_sliders(Rect& area, std::string_view title) {
    bool titled = false;
    for (const scene::Slider& slider : document_.scene()->sliders) {
        if ((slider.constant ? "COMPILE-TIME" : slider.sizes_block ? "BLOCK" : "DATA") != title) continue;
        if (!std::exchange(titled, true)) ui_.section(area, std::string(title));
        draw_value_control(ui_, document_, slider.name, area.cut_top(value_control_height(ui_)));
    }
}

void ControlsPanel::draw_hand_grid(Rect line) {
    scene::State& state = document_.state();
    const int axes = document_.scene()->launches[state.setup.launch].dimensions;
    const float width = line.width() / static_cast<float>(axes);
    for (int axis = 0; axis < axes; ++axis) {
        Rect cell = line.cut_left(width);
        ui_.label(cell.cut_left(ui_.px(13)), {{axis_name(axis)}, Font::Code, ui_.theme.ink}, 13);
        if (axis + 1 < axes) cell.cut_right(ui_.px(8));
        Dim3 grid = state.setup.hand_grid;
        const auto typed =
            ui_.number_entry(fmt::format("gridDim.{}", axis_name(axis)), cell, grid[axis], state.setup.values);
        if (!typed) continue;
        ui_.attempt([&] {
            if (!std::in_range<u32>(*typed)) throw BadInput("gridDim is unsigned: it holds 0 to 4,294,967,295.");
            grid[axis] = static_cast<u32>(*typed);
            run::set_hand_grid(state, grid);
        });
    }
}

void ControlsPanel::draw_grid(Rect& area) {
    scene::State& state = document_.state();
    ui_.section(area, "GRID");
    const scene::Scene& scene = *document_.scene();
    const std::vector<scene::GridMode> modes = scene.launch_list->grid_modes(scene, state.setup);
    const auto on = std::ranges::find(modes, scene.launch_list->grid_mode(scene, state.setup)) - modes.begin();
    constexpr std::array words = {"As written", "Round up", "Down", "By hand"}, brief = {"Scene", "Up", "Down", "Hand"};
    const auto word = [&](auto mode) { return (modes.size() > 3 ? brief : words).at(static_cast<std::size_t>(mode)); };
    std::vector<std::string> texts(modes.size());
    std::ranges::transform(modes, texts.begin(), word);
    if (const auto chosen = ui_.choice(ui_.take_top(area, ui_.px(27), 6), texts, on, "How many blocks (G)"))
        run::set_grid_mode(scene, state, modes[*chosen]);
    if (scene.launch_list->grid_mode(scene, state.setup) == scene::GridMode::ByHand)
        return draw_hand_grid(area.cut_top(ui_.px(24)));

    const std::vector<std::string> sums = picture::grid_sums(*document_.scene(), state.setup, state.view.hidden);
    for (std::size_t axis = 0; axis < sums.size(); ++axis) {
        const std::vector<picture::Run> runs = {
            {fmt::format("{}: {}", axis_name(static_cast<int>(axis)), sums[axis]), Font::Code, ui_.theme.ink}};
        const float size = size_to_fit(ui_.style, runs, ui_.text_size(13), ui_.text_size(11), area.width());
        ui_.paragraph(area, runs, size, size * 1.8F);
    }
}

void ControlsPanel::draw_launches(Rect& area) {
    const std::vector<scene::LaunchSpec>& launches = document_.scene()->launches;
    if (launches.size() < 2) return;
    scene::State& state = document_.state();
    ui_.section(area, "LAUNCHES");
    for (std::size_t i = 0; i < launches.size(); ++i) {
        const std::string text = fmt::format("{} · {}", i, launches[i].kernel);
        if (ui_.button(ui_.take_top(area, ui_.px(25), 3), text, "Show this launch (L)", i == state.setup.launch))
            run::show_launch(state, i);
    }
}

void ControlsPanel::draw_colouring(Rect& area) {
    scene::View& view = document_.state().view;
    if (view.kind != scene::ViewKind::Mapping && view.kind != scene::ViewKind::Arrays) return;
    ui_.section(area, "COLOUR BY");
    ui_.choose(ui_.take_top(area, ui_.px(27), 3), {"Block", "Warp", "Thread", "SM"}, view.colouring,
               "What the hues mean (C)");
    if (ui_.button(area.cut_top(ui_.px(27)), "Value",
                   "Colour each element by its value, and show pictures as pictures (C)",
                   view.colouring == scene::Colouring::Value))
        view.colouring = scene::Colouring::Value;
}

void ControlsPanel::draw_counts(Rect& area) {
    const run::Outcome* outcome = view_.outcome();
    if (outcome == nullptr || outcome->summary().refusal) return;
    const ThreadCounts& counts = outcome->summary().threads;
    const bool hidden = view_.frame().view.hidden;
    ui_.section(area, view_.live.stale() ? "AN EARLIER LAUNCH" : "THIS LAUNCH");
    const auto row = [&](const std::string& name, const std::string& value, Colour colour) {
        Rect line = area.cut_top(ui_.px(21));
        const std::string shown = hidden ? "?" : value;
        ui_.label(line.cut_right(ui_.text_width(shown, Font::TextBold, 13) + 2), {shown, Font::TextBold, colour}, 13,
                  Align::Right);
        ui_.label(line, {name, Font::Text, colour}, 13);
    };
    const Colour ink = view_.live.stale() ? ui_.theme.muted : ui_.theme.ink;
    row("Blocks", grouped(outcome->shape().grid.count()), ink);
    row("Threads", grouped(counts.launched), ink);
    row("Working", grouped(counts.working()), ink);
    row("Masked", grouped(counts.masked), ink);
    if (!hidden && counts.not_run > 0) row("Not run", grouped(counts.not_run), ink);
    if (!hidden && counts.out_of_bounds > 0) row("Out of bounds", grouped(counts.out_of_bounds), ui_.theme.bad);
    row("Warps", grouped(counts.warps), ink);
    row("   partly masked", grouped(counts.partly_masked_warps), ink);
    if (!hidden && counts.fully_masked_warps > 0) row("   fully masked", grouped(counts.fully_masked_warps), ink);
    if (hidden) return;
    area.cut_top(ui_.px(5));
    Rect bar = area.cut_top(ui_.px(8));
    const float per_thread = bar.width() / static_cast<float>(counts.launched);
    ui_.fill(bar, ui_.theme.masked);
    ui_.fill(bar.cut_left(per_thread * static_cast<float>(counts.working() - counts.out_of_bounds)), ui_.theme.accent);
    ui_.fill(bar.cut_left(per_thread * static_cast<float>(counts.out_of_bounds)), ui_.theme.outside);
}

void ControlsPanel::draw(Rect area) {
    ui_.fill(area, ui_.theme.panel);
    ui_.scrolling("controls", area, ui_.whole_px(15), [&](Rect& rest) {
        program_.draw_run_button(rest);
        if (scene::awaits_proposal(*document_.scene())) return;
        const std::vector<views::ViewControl> controls = view_.controls();
        if (!controls.empty()) ui_.section(rest, "THIS VIEW");
        for (const views::ViewControl& control : controls)
            draw_view_control(ui_, document_.state(), control, rest.cut_top(value_control_height(ui_)));
        const bool has_setup = document_.scene()->launch_list->no_setup_because(*document_.scene()).empty();
        program_.draw_run(rest, area.height());
        if (has_setup) {
            draw_launches(rest);
            for (const char* title : {"DATA", "COMPILE-TIME", "BLOCK"}) draw_sliders(rest, title);
            draw_grid(rest);
        }
        rest.cut_top(ui_.px(4));
        for (const scene::Switch& option : document_.scene()->switches)
            draw_value_control(ui_, document_, option.name, rest.cut_top(ui_.px(28)));
        const char* const tip = "Edit the sliders, buffers and launches (F3), or try ranges of the sliders (F4)";
        const auto chosen =
            has_setup ? ui_.choice(rest.cut_top(ui_.px(27)), {"Setup", "Sweep"}, SIZE_MAX, tip) : std::nullopt;
        if (chosen) (*chosen == 0 ? setup_ : sweep_).open();
        draw_colouring(rest);
        draw_counts(rest);
    });
}

}  // namespace gridlens::ui
