#include "app/ui/panels/stage_panel.h"

#include <fmt/format.h>

#include "app/picture/finding_card.h"
#include "app/picture/lanes_card.h"
#include "app/picture/legend.h"
#include "app/run/commands.h"
#include "app/views/parts.h"

namespace gridlens::ui {
namespace {

/// A row of choices in the heading of Threads or Memory. It refers to the state, so it lasts for one frame.
struct ButtonGroup {
    std::vector<std::string> texts;
    std::size_t on = 0;
    std::string tip;
    std::function<void(std::size_t)> choose;
};
using PaneButtons = std::vector<ButtonGroup>;

PaneButtons thread_buttons(scene::View& view, Dialog* go_to) {
    const auto label = [&view](std::size_t which) { view.thread_label = static_cast<scene::ThreadLabel>(which); };
    const auto look = [&view, go_to](std::size_t which) { which == 0 ? view.thread_camera.reset() : go_to->open(); };
    const char* const tip = "Show all (F), or go to an index (/). Scroll to zoom, drag to pan.";
    const auto labelled = static_cast<std::size_t>(view.thread_label);
    return {{{"threadIdx", "Global"}, labelled, "What threads are labelled with (T)", label},
            {{"Fold"},
             view.unfolded ? 1U : 0U,
             "Fold the middle of a large launch away (Z)",
             [&view](std::size_t) { view.unfolded = !view.unfolded; }},
            go_to != nullptr ? ButtonGroup{{"Fit", "Go to"}, 2, tip, look}
                             : ButtonGroup{{"Fit"}, 2, "Show every thread (F)", look}};
}

PaneButtons memory_buttons(const Widgets& ui, scene::State& state, const run::Outcome& outcome) {
    constexpr std::size_t most_buffer_buttons = 4;
    scene::View& view = state.view;
    const std::vector<Buffer>& buffers = outcome.job().buffers;
    const auto shown = run::shown_buffer(outcome, view);
    if (!shown) return {};
    PaneButtons buttons;
    const auto add = [&](const std::string& text, bool on, const std::string& tip, const Action& action) {
        buttons.push_back({{text}, on ? 0U : 1U, tip, [action](std::size_t) { action(); }});
    };
    const auto show = [&state, &outcome](std::size_t which) { run::show_buffer(state, outcome, which); };
    std::vector<std::string> names(buffers.size());
    std::ranges::transform(buffers, names.begin(), &Buffer::name);
    const std::string tip = "The buffer to show (M)";
    if (buffers.size() > most_buffer_buttons || ui.choice_width(names) > ui.px(200)) {
        add("Next buffer", false, tip, [=] { show(*shown + 1); });
    } else if (buffers.size() > 1) {
        names.insert(names.begin(), "All");
        const auto choose = [&view, show](std::size_t which) {
            if (which > 0) return show(which - 1);
            view.buffer.clear();
            view.memory_camera.reset();
        };
        buttons.push_back(
            {names, view.buffer.empty() ? 0 : *shown + 1, "Every buffer that fits, or only one (M)", choose});
    }
    add("Values", view.memory_label == scene::MemoryLabel::Value, "Label elements by value instead of index (V)",
        [&view] { cycle(view.memory_label, 2); });
    if (buffers[*shown].shape.size() > 1)
        add("As 1D", view.flat, "Lay it out as memory has it (A)", [&state] { run::toggle_flat(state); });
    add("Fit", false, "Show the whole buffer (F)", [&view] { view.memory_camera.reset(); });
    return buttons;
}

float buttons_width(const Widgets& ui, const PaneButtons& buttons) {
    float total = 0;
    for (const ButtonGroup& group : buttons) total += ui.choice_width(group.texts) + (total > 0 ? ui.px(8) : 0);
    return total;
}

void draw_buttons(Widgets& ui, Rect area, const PaneButtons& buttons) {
    area.cut_top(ui.px(2));
    area.cut_bottom(ui.px(2));
    for (const ButtonGroup& group : buttons) {
        const Rect rect = ui.take_left(area, ui.choice_width(group.texts), 8);
        if (const auto chosen = ui.choice(rect, group.texts, group.on, group.tip)) group.choose(*chosen);
    }
}

void draw_banner(Widgets& ui, Rect& area, const std::string& text, Colour ink, Colour wash, Colour border = {}) {
    const Rect banner = area.cut_top(ui.px(34));
    ui.fill(banner, wash, ui.px(6), border);
    ui.label(banner.inset(ui.px(4)), {text, Font::TextBold, ink}, 14, Align::Centre);
}

/// For code that does not compile, whose errors the editor lists: the last good picture stays easy to read.
void draw_stale(Widgets& ui, Rect area, const std::string& text) {
    ui.fill(area.inset(-ui.px(4)), translucent(ui.theme.paper, 150));
    draw_banner(ui, area, text, ui.theme.bad, ui.theme.bad_wash, ui.theme.bad);
}

void draw_caption(Widgets& ui, Rect& area, const std::string& caption) {
    if (caption.empty()) return;
    const std::vector<picture::Run> runs = {ui.bold(caption)};
    const float size = size_to_fit(ui.style, runs, ui.text_size(18), ui.text_size(15), area.width() * 1.8F);
    picture::Drawing drawing = {picture::Clip{Rect(area).cut_top(area.height() / 3)}};
    area.cut_top(
        std::min(picture::flow(drawing, ui.style, runs, size, {area.left, area.top}, area.width()), area.height() / 3) +
        ui.px(2));
    drawing.emplace_back(picture::Unclip{});
    ui.paint(drawing);
}

/// The legend's room allows for all that the stage may show, so that the stage does not move when that changes.
Rect take_legend_room(Widgets& ui, Rect& area, const run::Frame& frame) {
    picture::Drawing scrap;
    return ui.take_bottom(area, draw_legend(scrap, frame, ui.style, {{}, area.width()}, frame.stop != nullptr), 4);
}

void take_hotspots(Widgets& ui, scene::State& state, const std::vector<views::Hotspot>& hotspots, const Rect& area) {
    const Point mouse = point_of(ImGui::GetIO().MousePos);
    const auto under = std::find_if(hotspots.rbegin(), hotspots.rend(),
                                    [&](const views::Hotspot& hotspot) { return hotspot.rect.contains(mouse); });
    views::Hotspot spot;
    if (under != hotspots.rend()) spot = under->part_at ? under->part_at(mouse) : *under;
    const Hit hit = ui.hit_area("diagram", area, spot.tip);
    if (!spot.choose || !hit.hovered || !ui.pointer_live) return;
    ui.fill(spot.rect.inset(-1), {}, ui.px(2), ui.theme.accent);
    if (hit.clicked) ui.attempt([&] { spot.choose(state); });
}

void point_at(scene::State& state, LiveView& view, bool clicked) {
    view.pointed = pick(view.shown, view.frame(), point_of(ImGui::GetIO().MousePos));
    if (clicked) state.selection = view.pointed.value_or(scene::Selection{});
}

}  // namespace

void StagePanel::take_mouse(scene::State& state, LiveView& view, PaneKind kind) {
    const picture::Pane* pane = view.pane(kind);
    if (pane == nullptr) return;
    const ImGuiIO& io = ImGui::GetIO();
    const Hit hit = ui_.hit_area(kind == PaneKind::Threads ? "threads" : "memory", pane->lens.viewport);
    if (!ui_.pointer_live || (!hit.hovered && !hit.held)) return;
    const Point mouse = point_of(io.MousePos);
    const bool dragged = io.MouseDragMaxDistanceSqr[0] > io.MouseDragThreshold * io.MouseDragThreshold;
    if (io.MouseWheel != 0 || hit.held) navigator_.active_pane = kind;
    if (io.MouseWheel != 0) return view.zoom(state, kind, std::pow(1.35, io.MouseWheel), mouse);
    if (hit.held && dragged) {
        picture::Lens lens = pane->lens;
        lens.x += io.MouseDelta.x;
        lens.y += io.MouseDelta.y;
        view.look_through(state, kind, lens);
        view.shown = {};  // the sheet keeps up with the hand
        return;
    }
    point_at(state, view, hit.clicked && !dragged);
}

void StagePanel::take_mouse_on_others(scene::State& state, LiveView& view) {
    for (const picture::Pane& pane : view.stage.others) {
        const Hit hit = ui_.hit_area(fmt::format("buffer {}", *pane.sheet->buffer).c_str(), pane.lens.viewport);
        if (!ui_.pointer_live || !hit.hovered) continue;
        // The rows of a strip open out as one.
        if (const ImGuiIO& io = ImGui::GetIO(); io.MouseWheel > 0 && pane.folding)
            return view.zoom(state, PaneKind::Memory, std::pow(1.35, io.MouseWheel), point_of(io.MousePos));
        point_at(state, view, hit.clicked);
    }
}

void StagePanel::draw_problem(Rect area, const std::string& problem, bool over_picture) {
    ui_.fill(area.inset(-ui_.px(4)), translucent(ui_.theme.paper, 215));
    const float pad = ui_.px(14);
    const bool is_code = problem.find('\n') != std::string::npos;
    std::vector<picture::Run> runs = {
        {over_picture ? "This cannot be shown. The picture behind is stale.\n" : "This scene cannot be shown.\n",
         Font::TextBold, ui_.theme.bad},
        {problem.substr(0, 4000), is_code ? Font::Code : Font::Text, ui_.theme.ink}};
    if (!code_.errors().empty()) runs.push_back(ui_.muted("\nF8 goes there in the editor."));
    area = area.inset(pad);
    picture::Drawing drawing = {picture::Box{{}, ui_.theme.bad_wash, {}, ui_.px(8)}};
    const float height = picture::flow(drawing, ui_.style, runs, ui_.text_size(is_code ? 13 : 15),
                                       {area.left + pad, area.top + pad}, area.width() - 2 * pad);
    std::get<picture::Box>(drawing[0]).rect = area.cut_top(height + 2 * pad);
    ui_.paint(drawing);
}

/// The lanes' card changes in height from line to line. The room for it only grows, so that the picture stays put.
void StagePanel::draw_lanes_below(const LiveView& view, Rect& area) {
    const bool is_main = &view == &pictures_.main;
    Point& most = lanes_room_[is_main ? 0 : 1];
    const run::Frame& frame = view.frame();
    if (!frame.stop || frame.cursor.grain != scene::Grain::Line) {
        most = {};
        return;
    }
    picture::Drawing drawing;
    const float height = draw_lanes(drawing, frame, ui_.style, {{}, area.width()});
    most = {area.width(), std::max(most.x == area.width() ? most.y : 0, height)};
    const Rect room = area.cut_bottom(std::min(most.y + ui_.px(9), area.height() * 0.45F));
    ui_.scrolling(is_main ? "lanes" : "lanes beside", room, 0, [&](Rect& rest) {
        if (height + ui_.px(8) > room.height()) rest.cut_right(ImGui::GetStyle().ScrollbarSize);
        drawing.clear();
        rest.cut_top(draw_lanes(drawing, frame, ui_.style, spot_in(rest)));
        ui_.paint(drawing);
    });
}

/// Draws the finished blocks of a run that is under way.
void StagePanel::draw_unfinished(const run::Frame& frame, Rect area) {
    const ThreadCounts& threads = frame.outcome->summary().threads;
    const u64 percent = 100 * (threads.launched - threads.not_run) / threads.launched;
    const std::string text = fmt::format("Unfinished: {}% of the threads. No verdict yet. Esc stops.", percent);
    draw_banner(ui_, area, text, ui_.theme.ink, ui_.theme.warning_wash);
    area.cut_top(ui_.px(4));
    picture::Drawing drawing;
    try {
        draw_stage(drawing, lay_out_stage(frame, area, ui_.style, {}), frame, ui_.style);
        ui_.paint(drawing);
    } catch (const Error& error) {
        draw_problem(area, error.what(), false);
    }
}

void StagePanel::draw_hardware_view(scene::State& state, const views::ShownDiagram& shown, Rect area,
                                    const std::string& title) {
    if (shown.diagram->offers_timing()) {
        const std::string text = "Measure: run this code on my computer";
        Rect row = ui_.take_bottom(area, ui_.px(28), 6);
        if (ui_.button(row.cut_left(ui_.button_width(text)), text,
                       "The code will run natively, with your rights. Do this only for code that you trust. (Ctrl+M)"))
            ui_.attempt([&] { pictures_.measure_speed(); });
    }
    picture::Drawing drawing;
    // A diagram may read values from a GPU that has just been lost.
    ui_.attempt([&] {
        std::vector<views::KeyEntry> key;  // the presenter draws it
        const auto hotspots = draw_diagram(drawing, *shown.diagram, shown.frame, ui_.style, area, title,
                                           ui_.style.sparse ? &key : nullptr);
        ui_.paint(drawing);
        // What an older scene's picture offers may be missing from this scene.
        if (shown.frame.outcome->scene == document_.scene()) take_hotspots(ui_, state, hotspots, area);
    });
}

/// Gives why the cells cannot be drawn; empty if they can.
std::string StagePanel::draw_mapping(scene::State& state, LiveView& view, Rect area, const std::string& title,
                                     Mode mode) {
    const run::Frame& frame = view.frame();
    if (mode != Mode::Presenting) draw_lanes_below(view, area);
    // Where room is short, the cells come first; the keys still do what the buttons do.
    const bool buttons = mode != Mode::Presenting && area.height() >= ui_.px(220);
    Dialog* const go_to = &view == &pictures_.main ? &go_to_ : nullptr;
    const auto of_threads = buttons ? thread_buttons(state.view, go_to) : PaneButtons();
    const auto of_memory = buttons ? memory_buttons(ui_, state, *frame.outcome) : PaneButtons();
    const auto on_gpu = std::bind_front(&render::Resolver::find_tile_changes, &ui_.resolver());
    std::string failure;
    try {
        view.lay_out(state, area, ui_.style,
                     {.title = title,
                      .call = area.height() >= ui_.px(150),
                      .thread_controls = buttons_width(ui_, of_threads),
                      .memory_controls = buttons_width(ui_, of_memory),
                      .controls_height = buttons ? ui_.whole_px(28) : 0,
                      .find_tile_changes = on_gpu},
                     ImGui::IsMouseDown(ImGuiMouseButton_Left));
        if (!view.glide(ui_.style, ImGui::GetIO().DeltaTime)) ui_.wake_in(0);
        picture::Drawing drawing;
        draw_stage(drawing, view.shown, frame, ui_.style);
        ui_.paint(drawing);
    } catch (const Error& error) {
        failure = error.what();
    }
    for (const PaneKind kind : both_panes) take_mouse(state, view, kind);
    take_mouse_on_others(state, view);
    if (view.pane(PaneKind::Threads) != nullptr) draw_buttons(ui_, view.stage.threads->controls, of_threads);
    if (view.stage.memory) draw_buttons(ui_, view.stage.memory->controls, of_memory);
    view.follow_focus(state, ui_.style);
    return failure;
}

void StagePanel::draw_view(scene::State& state, LiveView& view, Rect area, const std::string& title, Mode mode) {
    const run::Frame& frame = view.frame();
    std::string problem = scene::awaits_proposal(*document_.scene()) ? code_.problem() : view.live.error();
    if (code_.proposing() && code_.errors().empty() && code_.current())
        problem.clear();  // a launch that fits the edited kernel is on its way
    const bool listed = !code_.errors().empty() && mode == Mode::BesideEditor;
    const auto waiting = [&](const char* text) { ui_.label(area, ui_.muted(text), 15, Align::Centre); };
    view.pointed.reset();
    if (view.live.unfinished().outcome && state.view.kind == scene::ViewKind::Mapping)
        return draw_unfinished(view.live.unfinished(), area);
    const bool maps = frame.outcome && frame.view.kind == scene::ViewKind::Mapping;
    if (!maps) view.stage = view.shown = {};
    if (!frame.outcome) {
        if (listed) return draw_stale(ui_, area, "The code does not compile yet.");
        if (!problem.empty()) return draw_problem(area, problem, false);
        return waiting(view.live.running() && view.live.progress() ? "Running… Esc stops." : "Compiling and running…");
    }
    ImGui::PushID(&view);
    if (maps) {
        if (std::string failure = draw_mapping(state, view, area, title, mode); !failure.empty()) problem = failure;
    } else if (view.diagram.shown() != nullptr) {
        draw_hardware_view(state, *view.diagram.shown(), area, title);
    } else if (view.diagram.error().empty()) {
        waiting("Working it out…");
    }
    ImGui::PopID();
    if (!maps && problem.empty()) problem = view.diagram.error();
    if (problem.empty()) return;
    listed ? draw_stale(ui_, area, "Stale: the code does not compile. This is its last good picture.")
           : draw_problem(area, problem, true);
}

void StagePanel::draw(Rect area, Mode mode) {
    scene::Slide& slide = document_.slide();
    area.cut_left(ui_.px(6));
    area.cut_right(ui_.px(6));
    if (!scene::teaches(slide) && mode != Mode::Presenting) draw_caption(ui_, area, slide.caption);
    const LiveView& main = pictures_.main;
    const run::Frame& frame = main.frame();
    const bool has_legend = frame.outcome && frame.view.kind == scene::ViewKind::Mapping &&
                            area.height() >= ui_.px(300) && mode != Mode::Presenting;
    const Rect legend = has_legend ? take_legend_room(ui_, area, frame) : Rect();
    draw_views(area, mode);
    if (!has_legend) return;
    picture::Drawing drawing;
    draw_legend(drawing, frame, ui_.style, spot_in(legend), frame.stop != nullptr, &main.stage);
    ui_.paint(drawing);
}

void StagePanel::draw_views(Rect area, Mode mode) {
    scene::Slide& slide = document_.slide();
    if (!slide.beside) return draw_view(slide.state, pictures_.main, area, "", mode);

    const float gap = ui_.px(28);
    // A projector has no room to say that nothing is wrong.
    const auto has_verdict = [&](const LiveView& view) {
        return view.outcome() != nullptr && !view.frame().view.hidden && !view.live.stale() &&
               (mode != Mode::Presenting || view.outcome()->verdict.level() != findings::Level::Clean);
    };
    const bool says_verdicts = mode != Mode::Presenting || has_verdict(pictures_.main) || has_verdict(pictures_.beside);
    const Rect verdicts = area.cut_bottom(says_verdicts ? ui_.text_size(14) * 1.7F : 0);
    const auto half = [&](scene::State& state, const LiveView& other, LiveView& view, float left) {
        const float right = left + (area.width() - gap) / 2;
        const run::Frame& frame = view.frame();
        draw_view(state, view, {left, area.top, right, area.bottom},
                  frame.outcome ? run::contrast_text(frame, other.frame()) : "", mode);
        if (has_verdict(view))
            ui_.label({left, verdicts.top, right, verdicts.bottom}, picture::verdict_of(*frame.outcome, ui_.theme), 14);
    };
    half(*slide.beside, pictures_.main, pictures_.beside, area.left);
    half(slide.state, pictures_.beside, pictures_.main, area.centre().x + gap / 2);
    ui_.fill({area.centre().x, area.top, area.centre().x + 1, verdicts.bottom}, ui_.theme.border);
}

}  // namespace gridlens::ui
