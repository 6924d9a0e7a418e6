// The middle of the window: the picture, and what the mouse does to it.
#include <fmt/format.h>

#include <cmath>

#include "app/picture/finding_card.h"
#include "app/picture/lanes_card.h"
#include "app/picture/legend.h"
#include "app/picture/typeset.h"
#include "app/run/commands.h"
#include "app/ui/exhibits.h"
#include "app/ui/navigate.h"
#include "app/ui/pane_buttons.h"
#include "app/ui/panels.h"
#include "app/ui/widgets.h"

namespace gridlens::ui {
namespace {

using picture::Font;

void take_mouse(App& app, scene::State& state, Side& side, PaneKind kind) {
    const picture::Pane* pane = pane_of(side.stage, kind);
    if (pane == nullptr) return;
    const ImGuiIO& io = ImGui::GetIO();
    const Hit hit = hit_area(app, kind == PaneKind::Threads ? "threads" : "memory", pane->lens.viewport);
    if (!app.pointer_live || (!hit.hovered && !hit.held)) return;
    const Point mouse = point_of(io.MousePos);
    const bool dragged = io.MouseDragMaxDistanceSqr[0] > io.MouseDragThreshold * io.MouseDragThreshold;
    if (io.MouseWheel != 0 || hit.held) app.active_pane = kind;
    if (io.MouseWheel != 0) look_through(state, side, kind, zoomed(pane->lens, std::pow(1.35, io.MouseWheel), mouse));
    if (hit.held && dragged) {
        picture::Lens lens = pane->lens;
        lens.x += io.MouseDelta.x;
        lens.y += io.MouseDelta.y;
        look_through(state, side, kind, lens);
        side.shown = {};  // the sheet keeps up with the hand
        return;
    }
    side.pointed = pick(side.shown, mouse);
    if (hit.clicked && !dragged) state.selection = side.pointed.value_or(scene::Selection{});
}

void draw_problem(App& app, Rect area, const std::string& problem, bool over_picture) {
    const picture::Style& style = app.style();
    picture::Colour veil = style.theme.paper;
    veil.a = 215;
    fill(app, area.inset(-style.px(4)), veil);
    const float pad = style.px(14);
    const bool is_code = problem.find('\n') != std::string::npos;
    std::vector<picture::Run> runs = {
        {over_picture ? "This cannot be shown. The picture behind is stale.\n" : "This scene cannot be shown.\n",
         Font::TextBold, style.theme.bad},
        {problem.substr(0, 4000), is_code ? Font::Code : Font::Text, style.theme.ink}};
    if (!app.editor.errors.empty()) runs.push_back({"\nF8 goes there in the editor.", Font::Text, style.theme.muted});
    area = area.inset(pad);
    picture::Drawing drawing = {picture::Box{{}, style.theme.bad_wash, {}, style.px(8)}};
    const float height = flow(drawing, style, runs, style.text_size(is_code ? 13 : 15),
                              {area.left + pad, area.top + pad}, area.width() - 2 * pad);
    std::get<picture::Box>(drawing[0]).rect = area.cut_top(height + 2 * pad);
    app.canvas.paint(drawing);
}

/// For code that does not compile, whose errors the editor lists: the last good picture stays easy to read.
void draw_stale(App& app, Rect area, bool over_picture) {
    const picture::Style& style = app.style();
    picture::Colour veil = style.theme.paper;
    veil.a = 150;
    fill(app, area.inset(-style.px(4)), veil);
    const Rect banner = area.cut_top(style.px(34));
    fill(app, banner, style.theme.bad_wash, style.px(6), style.theme.bad);
    label(app, banner.inset(style.px(4)),
          {over_picture ? "Stale: the code does not compile. This is its last good picture."
                        : "The code does not compile yet.",
           Font::TextBold, style.theme.bad},
          14, picture::Align::Centre);
}

/// Draws a card off the bottom of `area`.
void draw_below(App& app, Rect& area, const std::function<float(picture::Drawing&, picture::Spot)>& card) {
    picture::Drawing drawing;
    const float height = card(drawing, {{}, area.width()});
    if (height == 0) return;
    drawing.clear();
    card(drawing, {{area.left, std::round(area.cut_bottom(height).top)}, area.width()});
    area.cut_bottom(app.style().px(4));
    app.canvas.paint(drawing);
}

/// The lanes' card changes in height from line to line. The room for it only grows, so that the picture stays put.
void draw_lanes_below(App& app, Side& side, Rect& area) {
    const run::Frame& frame = side.live.frame();
    if (!frame.stop || frame.cursor.grain != scene::Grain::Line) {
        side.lanes_room = {};
        return;
    }
    picture::Drawing drawing;
    const float height = draw_lanes(drawing, frame, app.style(), {{}, area.width()});
    side.lanes_room = {area.width(), std::max(side.lanes_room.x == area.width() ? side.lanes_room.y : 0, height)};
    const Rect room = area.cut_bottom(std::min(side.lanes_room.y + app.style().px(9), area.height() * 0.45F));
    scrolling(app, &side == &app.main ? "lanes" : "lanes beside", room, 0, [&](Rect& rest) {
        if (height + app.style().px(8) > room.height()) rest.cut_right(ImGui::GetStyle().ScrollbarSize);
        drawing.clear();
        rest.cut_top(draw_lanes(drawing, frame, app.style(), {{rest.left, std::round(rest.top)}, rest.width()}));
        app.canvas.paint(drawing);
    });
}

/// The finished blocks of a run that is under way.
void draw_unfinished(App& app, Side& side, Rect area) {
    const picture::Style& style = app.style();
    const run::Frame& frame = side.live.unfinished();
    const ThreadCounts& threads = frame.outcome->summary().threads;
    const Rect banner = area.cut_top(style.px(34));
    area.cut_top(style.px(4));
    fill(app, banner, style.theme.warning_wash, style.px(6));
    label(app, banner.inset(style.px(4)),
          {fmt::format("Unfinished: {}% of the threads. No verdict yet. Esc stops.",
                       100 * (threads.launched - threads.not_run) / threads.launched),
           Font::TextBold, style.theme.ink},
          14, picture::Align::Centre);
    picture::Drawing drawing;
    try {
        draw_stage(drawing, lay_out_stage(frame, area, style, {}), frame, style);
        app.canvas.paint(drawing);
    } catch (const Error& error) {
        draw_problem(app, area, error.what(), false);
    }
}

void draw_side(App& app, scene::State& state, Side& side, Rect area, const std::string& title) {
    const picture::Style& style = app.style();
    const run::Frame& frame = side.live.frame();
    const Editor& editor = app.editor;
    std::string problem = scene::awaits_proposal(app.scene()) ? editor.problem : side.live.error();
    const bool listed = !editor.errors.empty() && editor.open && !app.presenting;
    if (editor.proposer.busy() && editor.errors.empty() && editor.diagnosed == app.document.scene())
        problem.clear();  // a launch that fits the edited kernel is on its way
    side.pointed.reset();
    if (side.live.unfinished().outcome && state.view.subject == scene::Subject::Mapping)
        return draw_unfinished(app, side, area);
    if (!frame.outcome) {
        side.stage = side.shown = {};
        if (listed) return draw_stale(app, area, false);
        if (!problem.empty()) return draw_problem(app, area, problem, false);
        const bool stoppable = side.live.running() && side.live.progress();
        return label(app, area,
                     {stoppable ? "Running… Esc stops." : "Compiling and running…", Font::Text, style.theme.muted}, 15,
                     picture::Align::Centre);
    }
    const Rect whole = area;
    const auto tell_problem = [&] {
        if (!problem.empty()) listed ? draw_stale(app, whole, true) : draw_problem(app, whole, problem, true);
    };
    if (frame.view.subject != scene::Subject::Mapping) {
        const std::string failure = draw_hardware_view(app, state, side, area, title);
        if (problem.empty()) problem = failure;
        return tell_problem();
    }
    draw_lanes_below(app, side, area);
    // Where room is short, the cells come first; the keys still do what the buttons do.
    const bool buttons = !app.presenting && area.height() >= style.px(220);
    const auto thread_buttons =
        buttons ? thread_groups(app, state.view, &side == &app.main) : std::vector<ButtonGroup>();
    const auto memory_buttons = buttons ? memory_groups(app, state, *frame.outcome) : std::vector<ButtonGroup>();
    side.stage = lay_out_stage(frame, area, style,
                               {.title = title,
                                .call = area.height() >= style.px(150),
                                .thread_controls = groups_width(app, thread_buttons),
                                .memory_controls = groups_width(app, memory_buttons),
                                .controls_height = buttons ? std::round(style.px(28)) : 0});
    if (!glide(side, style, ImGui::GetIO().DeltaTime)) app.wake_in(0);
    picture::Drawing drawing;
    try {
        draw_stage(drawing, side.shown, frame, style);
        app.canvas.paint(drawing);
    } catch (const Error& error) {
        problem = error.what();
    }
    ImGui::PushID(&side);
    for (const PaneKind kind : {PaneKind::Threads, PaneKind::Memory}) take_mouse(app, state, side, kind);
    if (side.stage.threads && side.stage.threads->sheet) draw_groups(app, side.stage.threads->controls, thread_buttons);
    if (side.stage.memory) draw_groups(app, side.stage.memory->controls, memory_buttons);
    ImGui::PopID();
    follow_focus(state, side, style);
    tell_problem();
}

void draw_caption(App& app, Rect& area, const std::string& caption) {
    if (caption.empty()) return;
    const picture::Style& style = app.style();
    const std::vector<picture::Run> runs = {{caption, Font::TextBold, style.theme.ink}};
    const float size =
        size_to_fit(style, runs, style.text_size(app.presenting ? 24 : 18), style.text_size(15), area.width() * 1.8F);
    picture::Drawing drawing = {picture::Clip{Rect(area).cut_top(area.height() / 3)}};
    area.cut_top(std::min(flow(drawing, style, runs, size, {area.left, area.top}, area.width()), area.height() / 3) +
                 style.px(2));
    drawing.emplace_back(picture::Unclip{});
    app.canvas.paint(drawing);
}

}  // namespace

void draw_stages(App& app, Rect area) {
    const picture::Style& style = app.style();
    scene::Slide& slide = app.document.slide();
    area.cut_left(style.px(6));
    area.cut_right(style.px(6));
    if (!scene::teaches(slide)) draw_caption(app, area, slide.caption);
    if (const run::Frame& frame = app.frame();
        frame.outcome && frame.view.subject == scene::Subject::Mapping && area.height() >= style.px(300)) {
        draw_below(app, area, [&](picture::Drawing& drawing, picture::Spot spot) {
            return draw_legend(drawing, frame, style, spot, frame.stop != nullptr);
        });
    }
    if (!slide.beside) return draw_side(app, slide.state, app.main, area, "");

    const float gap = style.px(28);
    const Rect verdicts = area.cut_bottom(style.text_size(14) * 1.7F);
    const auto half = [&](scene::State& state, const Side& other, Side& side, float left) {
        const float right = left + (area.width() - gap) / 2;
        const run::Frame& frame = side.live.frame();
        draw_side(app, state, side, {left, area.top, right, area.bottom},
                  frame.outcome ? run::contrast_text(frame, other.live.frame()) : "");
        if (frame.outcome && !frame.view.hidden && !side.live.stale())
            label(app, {left, verdicts.top, right, verdicts.bottom}, picture::verdict_of(*frame.outcome, style.theme),
                  14);
    };
    half(*slide.beside, app.main, app.beside, area.left);
    half(slide.state, app.beside, app.main, area.centre().x + gap / 2);
    fill(app, {area.centre().x, area.top, area.centre().x + 1, verdicts.bottom}, style.theme.border);
}

}  // namespace gridlens::ui
