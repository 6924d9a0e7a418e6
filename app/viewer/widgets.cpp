#include "app/viewer/widgets.h"

#include <fmt/format.h>

#include "app/explore/slider_scale.h"
#include "app/explore/typed_number.h"
#include "app/picture/block_card.h"
#include "app/picture/labels.h"
#include "app/picture/typeset.h"
#include "app/run/commands.h"
#include "gpu/base/text.h"
#include "gpu/capture/format/capture.h"

namespace gridlens::viewer {
namespace {

using Kind = Widget::Kind;

/// A few short choices stand side by side, and others are in a list that opens.
Widget choice(std::string name, std::string label, std::vector<std::string> choices, std::size_t chosen,
              const std::function<void(std::size_t)>& choose) {
    constexpr std::size_t most_letters = 34;
    std::size_t letters = 0;
    for (const std::string& text : choices) letters += text.size() + 1;
    const auto act = [choose, count = static_cast<double>(choices.size())](const Command& command) {
        if (command.value >= 0 && command.value < count) choose(static_cast<std::size_t>(command.value));
    };
    return {.kind = letters > most_letters ? Kind::List : Kind::Choice,
            .name = std::move(name),
            .label = std::move(label),
            .choices = std::move(choices),
            .value = chosen,
            .act = act};
}

template <class Enum>
Widget enum_choice(std::string name, std::string label, std::vector<std::string> choices, Enum& chosen) {
    return choice(std::move(name), std::move(label), std::move(choices), static_cast<std::size_t>(chosen),
                  [&chosen](std::size_t which) { chosen = static_cast<Enum>(which); });
}

Widget toggle(std::string name, std::string label, std::string tip, bool on, const std::function<void()>& flip) {
    Widget widget = button(std::move(name), std::move(label), std::move(tip), flip);
    widget.kind = Kind::Toggle;
    widget.value = on ? 1 : 0;
    return widget;
}

/// A typed value may be a sum, and may be outside the range.
Widget slider(std::string name, const std::string& label, i64 value, explore::SliderScale scale,
              const scene::Values& names, const std::function<void(i64)>& set) {
    constexpr float usual_length = 280;
    const double notches = scale.linear() ? std::max(scale.span(), 0.0) : 1000;
    const auto act = [=, &names](const Command& command) {
        if (command.text) return set(explore::typed_number(*command.text, label, names));
        if (command.by.x > 0) return set(value < scale.max ? value + 1 : value);
        if (command.by.x < 0) return set(value > scale.min ? value - 1 : value);
        set(scale.value_at(command.value / std::max(notches, 1.0), usual_length));
    };
    return {.kind = Kind::Slider,
            .name = std::move(name),
            .label = label,
            .text = std::to_string(value),
            .value = static_cast<u64>(std::llround(std::min(scale.position(value), 1.0) * notches)),
            .notches = static_cast<u64>(notches),
            .act = act};
}

Widget track(std::string name, const std::string& label, u64 at, u64 last, const std::function<void(u64)>& set) {
    return {.kind = Kind::Track,
            .name = std::move(name),
            .label = label,
            .tip = label,
            .text = fmt::format("{} of {}", grouped(at), grouped(last)),
            .value = at,
            .notches = last,
            .act = [=](const Command& command) {
                set(static_cast<u64>(std::clamp(command.value, 0.0, static_cast<double>(last))));
            }};
}

Group view_settings(Session& session) {
    Group group = {"This view"};
    for (const views::ViewControl& control : session.main.controls()) {
        const auto set = [&session, control](i64 value) {
            const i64 most = control.choices.empty() ? control.max : std::ssize(control.choices) - 1;
            control.set(session.state(), std::clamp(value, control.min, std::max(control.min, most)));
        };
        const std::string name = "view " + control.label;
        group.widgets.push_back(control.choices.empty()
                                    ? slider(name, control.label, control.value, {control.min, control.max},
                                             session.state().setup.values, set)
                                    : choice(name, control.label, control.choices,
                                             static_cast<std::size_t>(control.value),
                                             [set](std::size_t which) { set(static_cast<i64>(which)); }));
        group.widgets.back().tip = control.tip;
    }
    return group;
}

Group launch_settings(Session& session, const picture::Theme& theme) {
    const scene::Scene& scene = *session.scene();
    const auto captured = scene.capture();
    Group group = {captured ? "Program" : "Launches"};
    if (captured && captured->ending.kind != capture::Ending::Kind::Exited) {
        group.widgets.push_back(words("ending", captured->ending.labelled_message(), theme.bad));
    } else if (captured && captured->ending.status != 0) {
        group.widgets.push_back(
            words("ending", fmt::format("It exited with status {}.", captured->ending.status), theme.warning));
    }
    std::vector<std::string> names(captured ? captured->launches.size() : scene.launches.size());
    for (std::size_t i = 0; i < names.size(); ++i)
        names[i] = fmt::format("{} · {}", i, captured ? captured->launches[i].kernel : scene.launches[i].kernel);
    if (names.size() < 2) return group;
    group.widgets.push_back(choice("launch", "Launch shown", names, session.state().setup.launch,
                                   [&session](std::size_t which) { run::show_launch(session.state(), which); }));
    return group;
}

Group slider_settings(Session& session, std::string_view title) {
    Group group = {std::string(title)};
    const scene::Values& values = session.state().setup.values;
    for (const scene::Slider& each : session.scene()->sliders) {
        if ((each.constant ? "Compile-time" : each.sizes_block ? "Block" : "Data") != title) continue;
        const auto set = [&session, each](i64 value) {
            if (each.constant && (value < each.min || value > each.max)) {
                throw Unsupported(fmt::format("This page has the code compiled for {} from {} to {} only.", each.label,
                                              each.min, each.max));
            }
            run::set_value(session.state(), each.name, value);
        };
        group.widgets.push_back(
            slider("set " + each.name, each.label, values.at(each.name), {each.min, each.max}, values, set));
        group.widgets.back().code = true;
    }
    return group;
}

Widget hand_grid_entry(scene::State& state, int axis) {
    const std::string label = fmt::format("gridDim.{}", axis_name(axis));
    const auto act = [&state, axis, label](const Command& command) {
        const i64 size = explore::typed_number(command.text.value_or(""), label, state.setup.values);
        if (!std::in_range<u32>(size)) throw BadInput("gridDim is unsigned: it holds 0 to 4,294,967,295.");
        Dim3 grid = state.setup.hand_grid;
        grid[axis] = static_cast<u32>(size);
        run::set_hand_grid(state, grid);
    };
    return {.kind = Kind::Entry,
            .name = label,
            .label = label,
            .text = std::to_string(state.setup.hand_grid[axis]),
            .code = true,
            .act = act};
}

Group grid_settings(Session& session) {
    const scene::Scene& scene = *session.scene();
    scene::State& state = session.state();
    Group group = {"Grid"};
    if (!scene.launch_list->no_setup_because(scene).empty()) return group;
    const std::vector<scene::GridMode> modes = scene.launch_list->grid_modes(scene, state.setup);
    const scene::GridMode mode = scene.launch_list->grid_mode(scene, state.setup);
    constexpr std::array full = {"As written", "Round up", "Round down", "By hand"},
                         brief = {"As written", "Up", "Down", "By hand"};
    std::vector<std::string> texts(modes.size());
    for (std::size_t i = 0; i < modes.size(); ++i)
        texts[i] = (modes.size() > 3 ? brief : full).at(static_cast<std::size_t>(modes[i]));
    const auto chosen = static_cast<std::size_t>(std::ranges::find(modes, mode) - modes.begin());
    group.widgets.push_back(choice("grid", "Grid", texts, chosen, [&session, modes](std::size_t which) {
        run::set_grid_mode(*session.scene(), session.state(), modes[which]);
    }));
    if (mode == scene::GridMode::ByHand) {
        for (int axis = 0; axis < scene.launches[state.setup.launch].dimensions; ++axis)
            group.widgets.push_back(hand_grid_entry(state, axis));
        return group;
    }
    for (int axis = 0; const std::string& sum : picture::grid_sums(scene, state.setup, state.view.hidden)) {
        const std::string name(1, axis_name(axis++));
        group.widgets.push_back(
            {.kind = Kind::Words, .name = "sum " + name, .prose = {{fmt::format("{}: {}", name, sum), true}}});
    }
    return group;
}

Group switch_settings(Session& session) {
    Group group = {"Code"};
    for (const scene::Switch& each : session.scene()->switches) {
        const bool on = session.state().setup.values.at(each.name) != 0;
        group.widgets.push_back({.kind = Kind::Switch,
                                 .name = "set " + each.name,
                                 .label = each.label,
                                 .tip = "Changes the kernel's code",
                                 .value = on ? 1U : 0U,
                                 .act = [&session, name = each.name](const Command& command) {
                                     run::set_value(session.state(), name, command.value != 0 ? 1 : 0);
                                 }});
    }
    return group;
}

Group colour_settings(scene::View& view) {
    if (view.kind != scene::ViewKind::Mapping && view.kind != scene::ViewKind::Arrays) return {};
    return {"Colour by",
            {enum_choice("colour", "Colour by", {"Block", "Warp", "Thread", "SM", "Value"}, view.colouring)}};
}

Group launch_counts(const explore::LiveView& view) {
    if (view.outcome() == nullptr || view.outcome()->summary().refusal || view.live.stale()) return {};
    const ThreadCounts& counts = view.outcome()->summary().threads;
    const bool hidden = view.frame().view.hidden;
    Group group = {"This launch"};
    const auto add = [&](const std::string& label, u64 count, bool bad = false) {
        group.widgets.push_back({.kind = Kind::Count,
                                 .name = "count " + label,
                                 .label = label,
                                 .text = hidden ? "?" : grouped(count),
                                 .strong = bad});
    };
    add("Blocks", view.outcome()->shape().grid.count());
    add("Threads", counts.launched);
    add("Working", counts.working());
    add("Masked", counts.masked);
    if (!hidden && counts.not_run > 0) add("Not run", counts.not_run);
    if (!hidden && counts.out_of_bounds > 0) add("Out of bounds", counts.out_of_bounds, true);
    add("Warps", counts.warps);
    add("Warps partly masked", counts.partly_masked_warps);
    if (!hidden && counts.fully_masked_warps > 0) add("Warps fully masked", counts.fully_masked_warps);
    return group;
}

void add_memory_tools(std::vector<Widget>& tools, Session& session) {
    scene::View& view = session.state().view;
    const std::shared_ptr<const run::Outcome> outcome = session.main.frame().outcome;
    const std::optional<std::size_t> shown = run::shown_buffer(*outcome, view);
    if (!shown) return;
    std::vector<std::string> names = scene::names_of(outcome->job().buffers);
    if (names.size() > 1) {
        names.insert(names.begin(), "All buffers");
        const auto choose = [&session, &view, outcome](std::size_t which) {
            if (which > 0) return run::show_buffer(session.state(), *outcome, which - 1);
            view.buffer.clear();
            view.memory_camera.reset();
        };
        tools.push_back(choice("buffer", "Buffer shown", names, view.buffer.empty() ? 0 : *shown + 1, choose));
        tools.back().kind = Kind::List;
    }
    const bool values = view.memory_label == scene::MemoryLabel::Value;
    tools.push_back(toggle("values", "Values", "Label elements by value instead of index (V)", values, [&view, values] {
        view.memory_label = values ? scene::MemoryLabel::Index : scene::MemoryLabel::Value;
    }));
    if (outcome->job().buffers[*shown].shape.size() > 1) {
        tools.push_back(toggle("flat", "As 1D", "Lay the buffer out as memory has it (A)", view.flat,
                               [&session] { run::toggle_flat(session.state()); }));
    }
}

void add_tracks(std::vector<Widget>& widgets, Session& session) {
    const run::Frame& frame = session.main.frame();
    explore::Player& player = session.player;
    const u64 waves = run::wave_count(*frame.outcome, frame.cursor.order);
    const Time time = frame.stop ? frame.stop->moment.time : Time{waves, 0};
    widgets.push_back(track("wave", "Time in the launch", time.wave, waves, [&player, waves](u64 wave) {
        player.scrub_to(wave < waves ? std::optional(Time{wave, 0}) : std::nullopt);
    }));
    if (!frame.stop || frame.cursor.grain < scene::Grain::Barrier || frame.stop->wave_ticks == 0) return;
    widgets.push_back(track("tick", "Time in the block", time.tick, frame.stop->wave_ticks,
                            [&player, time](u64 tick) { player.scrub_to(Time{time.wave, tick}); }));
}

}  // namespace

Widget button(std::string name, std::string label, std::string tip, const std::function<void()>& action) {
    return {.name = std::move(name), .label = std::move(label), .tip = std::move(tip), .act = [action](const Command&) {
                action();
            }};
}

Prose prose_of(const picture::Run& run) {
    using enum picture::Font;
    Prose prose;
    for (const auto& [text, font, colour] : picture::with_code(run))
        prose.push_back({text, font == Code || font == CodeBold, font == TextBold || font == CodeBold, colour});
    return prose;
}

Widget words(std::string name, const std::string& text, picture::Colour colour) {
    return {.kind = Kind::Words, .name = std::move(name), .prose = prose_of({text, picture::Font::Text, colour})};
}

Widget view_list(Session& session) {
    std::vector<std::string> titles(scene::view_kind_words.size());
    for (std::size_t i = 0; i < titles.size(); ++i) titles[i] = views::title_of(static_cast<scene::ViewKind>(i));
    scene::Slide& slide = session.slide;
    Widget list =
        choice("view", "View", titles, static_cast<std::size_t>(slide.state.view.kind), [&slide](std::size_t which) {
            slide.state.view.kind = static_cast<scene::ViewKind>(which);
            if (slide.beside) slide.beside->view.kind = slide.state.view.kind;
        });
    list.tip = views::purpose_of(slide.state.view.kind);
    return list;
}

std::vector<Group> settings_of(Session& session, const picture::Theme& theme) {
    std::vector<Group> groups = {
        view_settings(session),           launch_settings(session, theme),          switch_settings(session),
        slider_settings(session, "Data"), slider_settings(session, "Compile-time"), slider_settings(session, "Block"),
        grid_settings(session),           colour_settings(session.state().view),    launch_counts(session.main)};
    std::erase_if(groups, [](const Group& group) { return group.widgets.empty(); });
    if (session.slide.beside)
        groups.insert(
            groups.begin(),
            {"",
             {words("pair", "The controls change the right picture. Its code and findings are further down the page.",
                    theme.muted)}});
    return groups;
}

std::vector<Widget> tools_of(Session& session) {
    if (session.outcome() == nullptr) return {};
    scene::View& view = session.state().view;
    explore::Navigator& navigator = session.navigator;
    std::vector<Widget> tools;
    if (view.kind == scene::ViewKind::Mapping) {
        const bool global = view.thread_label == scene::ThreadLabel::Global;
        tools.push_back(toggle("global", "Global index", "Label threads by global index instead of threadIdx (T)",
                               global, [&view, global] {
                                   view.thread_label =
                                       global ? scene::ThreadLabel::ThreadIdx : scene::ThreadLabel::Global;
                               }));
        add_memory_tools(tools, session);
        tools.push_back(toggle("fold", "Fold", "Fold the middle of a large launch away (Z)", !view.unfolded,
                               [&view] { view.unfolded = !view.unfolded; }));
        tools.push_back(button("zoom out", "−", "Zoom out (-)", [&navigator] { navigator.zoom(1 / 1.6); }));
        tools.push_back(button("zoom in", "+", "Zoom in (+)", [&navigator] { navigator.zoom(1.6); }));
        tools.push_back(button("fit", "Fit", "Show everything (F)", [&slide = session.slide] {
            slide.state.view.thread_camera = slide.state.view.memory_camera = std::nullopt;
            if (slide.beside) slide.beside->view.thread_camera = slide.beside->view.memory_camera = std::nullopt;
        }));
    }
    tools.push_back({.kind = Kind::Entry,
                     .name = "go to",
                     .label = "Go to",
                     .tip = "A thread such as 13, an element such as c[5], or block 1 (/)",
                     .act = [&navigator](const Command& command) { navigator.go_to(command.text.value_or("")); }});
    return tools;
}

std::vector<Widget> timeline_of(Session& session, const picture::Theme& theme) {
    if (session.outcome() == nullptr) return {};
    const run::Frame& frame = session.main.frame();
    explore::Player& player = session.player;
    std::vector<Widget> widgets = {
        button("back", "Back", "One step back in time (,)", [&player] { player.step(-1); }),
        button("play", player.playing() ? "Pause" : "Play", "Play or pause (Space)",
               [&player] { player.toggle_play(); }),
        button("step", "Step", "One step on in time (.)",
               [&player] { player.at_the_end() ? player.go_to_start() : player.step(1); }),
        enum_choice("grain", "Step by", {"Launch", "Block", "Barrier", "Warp", "Line"}, session.state().cursor.grain)};
    widgets[2].strong = true;
    if (session.main.live.stale()) return widgets;
    // The number of blocks may be what a question asks for.
    if (!frame.view.hidden) add_tracks(widgets, session);
    if (!frame.view.hidden || picture::shows_block(frame)) widgets.push_back(words("time", run::time_text(frame)));
    if (!frame.stop) return widgets;
    widgets.push_back(
        button("speed", player.speed_text(), "Steps a second (< and >)", [&player] { player.next_speed(); }));
    widgets.push_back(toggle("shuffle", "Shuffle", "Another order, with several blocks at once (S)",
                             frame.cursor.order != Order{}, [&player] { player.shuffle(); }));
    widgets.push_back(button("end", "End", "Go to the end (End)", [&player] { player.go_to_end(); }));
    widgets.push_back(words("order", run::order_text(frame.cursor.order), theme.muted));
    return widgets;
}

}  // namespace gridlens::viewer
