#include "app/ui/pane_buttons.h"

#include "app/run/commands.h"
#include "app/ui/widgets.h"

namespace gridlens::ui {
namespace {

constexpr std::size_t most_buffer_buttons = 4;

ButtonGroup camera_group(App& app, std::optional<scene::Camera>& camera, const std::string& what, bool with_go_to) {
    const auto choose = [&app, &camera](std::size_t which) {
        which == 0 ? camera.reset() : app.open_dialog(Dialog::GoTo);
    };
    if (with_go_to)
        return {{"Fit", "Go to"}, 2, "Show all (F), or go to an index (/). Scroll to zoom, drag to pan.", choose};
    return {{"Fit"}, 2, "Show " + what + " (F)", choose};
}

}  // namespace

std::vector<ButtonGroup> thread_groups(App& app, scene::View& view, bool is_main) {
    return {{{"threadIdx", "Global"},
             static_cast<std::size_t>(view.thread_label),
             "What threads are labelled with (T)",
             [&view](std::size_t which) { view.thread_label = static_cast<scene::ThreadLabel>(which); }},
            camera_group(app, view.thread_camera, "every thread", is_main)};
}

std::vector<ButtonGroup> memory_groups(App& app, scene::State& state, const run::Outcome& outcome) {
    scene::View& view = state.view;
    const std::vector<Buffer>& buffers = outcome.job().buffers;
    const auto shown = run::shown_buffer(outcome, view);
    if (!shown) return {};
    std::vector<ButtonGroup> groups;
    std::vector<std::string> names(buffers.size());
    std::ranges::transform(buffers, names.begin(), &Buffer::name);
    const std::string tip = "The buffer to show (M)";
    if (buffers.size() > most_buffer_buttons || choice_width(app, names) > app.style().px(200)) {
        groups.push_back({{"Next buffer"}, 1, tip, [&state, &outcome, shown](std::size_t) {
                              run::show_buffer(state, outcome, *shown + 1);
                          }});
    } else if (buffers.size() > 1) {
        groups.push_back(
            {names, *shown, tip, [&state, &outcome](std::size_t which) { run::show_buffer(state, outcome, which); }});
    }
    groups.push_back({{"Values"},
                      view.memory_label == scene::MemoryLabel::Value ? 0U : 1U,
                      "Label elements by value instead of index (V)",
                      [&view](std::size_t) { cycle(view.memory_label, 2); }});
    if (buffers[*shown].shape.size() > 1) {
        groups.push_back({{"As 1D"}, view.flat ? 0U : 1U, "Lay it out as memory has it (A)", [&state](std::size_t) {
                              run::toggle_flat(state);
                          }});
    }
    groups.push_back(camera_group(app, view.memory_camera, "the whole buffer", false));
    return groups;
}

float groups_width(const App& app, const std::vector<ButtonGroup>& groups) {
    float width = 0;
    for (const ButtonGroup& group : groups)
        width += choice_width(app, group.texts) + (width > 0 ? app.style().px(8) : 0);
    return width;
}

void draw_groups(App& app, Rect area, const std::vector<ButtonGroup>& groups) {
    area.cut_top(app.style().px(2));
    area.cut_bottom(app.style().px(2));
    for (const ButtonGroup& group : groups) {
        if (const auto chosen =
                choice(app, area.cut_left(choice_width(app, group.texts)), group.texts, group.on, group.tip))
            group.choose(*chosen);
        area.cut_left(app.style().px(8));
    }
}

}  // namespace gridlens::ui
