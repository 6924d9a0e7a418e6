#include "app/ui/app.h"

#include <cmath>

#include "app/picture/finding_card.h"
#include "app/picture/typeset.h"
#include "app/ui/files.h"
#include "app/ui/keyboard.h"
#include "app/ui/panels.h"
#include "app/ui/player.h"
#include "app/ui/widgets.h"

namespace gridlens::ui {
namespace {

/// In place of the findings, where there is no room for the inspector.
void draw_verdict(App& app, Rect area) {
    area.cut_left(app.style().px(6));
    if (app.outcome() != nullptr && !app.frame().view.hidden && !app.main.live.stale())
        label(app, area, picture::verdict_of(*app.outcome(), app.style().theme), 13);
}

void draw_workspace(App& app, Rect area) {
    const picture::Style& style = app.style();
    const auto whole = [&](float units) { return std::round(style.px(units)); };
    const auto panel = [&](void (*draw)(App&, Rect), Rect rect) { attempt(app, [&](App&) { draw(app, rect); }); };
    panel(draw_top_bar, area.cut_top(whole(46)));
    app.editor.conflict ? draw_conflict(app, area) : draw_recovery_offer(app, area);
    const float width = area.width() / style.scale;
    const float left = whole(std::clamp(width * 0.18F, 200.0F, 250.0F));
    const float right = whole(std::clamp(width * 0.305F, 300.0F, 440.0F));
    attempt(app, [&](App&) { draw_lesson(app, area, left, right); });
    if (has_pin_strip(app)) panel(draw_pins, area.cut_bottom(whole(44)));
    Rect controls = area.cut_left(left);
    const bool one_state = !app.document.slide().beside, narrow = width <= 860;
    if (app.editor.open) {
        attempt(app, [&](App&) { draw_editor(app, area); });
    } else if (one_state && !narrow) {  // two states need all the room
        panel(draw_inspector, area.cut_right(right));
    }
    Rect timeline = area.cut_bottom(whole(app.frame().stop ? 66 : 48));
    if (app.editor.open && timeline.width() < whole(640)) timeline.left = controls.cut_bottom(timeline.height()).left;
    panel(draw_controls, controls);
    panel(draw_timeline, timeline);
    Rect stages = area.inset(whole(10));
    if (narrow && one_state && !app.editor.open) panel(draw_verdict, stages.cut_bottom(whole(20)));
    panel(draw_stages, stages);
    draw_notices(app, area);
}

void follow_document(App& app) {
    scene::Slide& slide = app.document.slide();
    const bool other_work = std::exchange(app.followed, app.document.identity()) != app.document.identity();
    const bool runs = !scene::awaits_proposal(app.scene());
    for (Side* side : {&app.main, &app.beside}) {
        if (other_work || !runs) side->live.forget();
        side->live.hold(typing(app));
    }
    if (runs) app.main.live.follow(app.document.scene(), slide.state, app.main.pointed);
    if (runs && slide.beside) {
        app.beside.live.follow(app.document.scene(), *slide.beside, app.beside.pointed);
    } else {
        app.beside.live.forget();
    }
    app.main.exhibit.follow(app.frame());
    app.beside.exhibit.follow(app.beside.live.frame());
    if (std::string notice = app.main.live.take_notice(); !notice.empty()) {
        app.player.playing = false;
        app.tell(std::move(notice), true);
    }
}

}  // namespace

App::App(document::Document opened, document::Recovery& unsaved, run::RunService& service,
         const std::function<void()>& wake)
    : document(std::move(opened)),
      main(service, wake),
      beside(service, wake),
      editor(wake),
      program(wake),
      recovery(unsaved),
      abandoned(recovery.abandoned()),
      export_worker(wake),
      picker(wake),
      setup_dialog(wake),
      sweep_dialog(wake),
      lesson(wake) {}

void App::wake_in(double seconds) { wake_at = std::min(wake_at.value_or(1e300), ImGui::GetTime() + seconds); }

void App::tell(std::string text, bool is_error) {
    notice = {std::move(text), is_error, ImGui::GetTime() + (is_error ? 12 : 5)};
}

void App::open_dialog(Dialog kind, std::string text) {
    dialog = {kind, std::move(text)};
    key_wait = focus_frames;
    player.playing = false;
}

void draw_app(App& app) {
    ImGuiIO& io = ImGui::GetIO();
    app.wake_at.reset();
    if (io.MouseDelta.x != 0 || io.MouseDelta.y != 0 || io.MouseWheel != 0) app.pointer_live = true;
    if (!app.dropped.empty()) attempt(app, [](App& a) { open(a, std::exchange(a.dropped, {})); });
    for (const auto part : {handle_keys, play, settle_step, sync_editor, follow_files, follow_program, follow_document,
                            follow_code, follow_lesson, follow_picker})
        attempt(app, part);
    if (app.when_settled && app.main.settled() && app.lesson.asked.task() == nullptr && !app.editor.proposer.busy() &&
        (!app.document.slide().beside || app.beside.settled())) {
        attempt(app, std::exchange(app.when_settled, nullptr));
    }

    const scene::Deck before = app.document.deck();
    const auto pointed = std::pair(app.main.pointed, app.beside.pointed);
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize(io.DisplaySize);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(0, 0));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
    ImGui::Begin("Gridlens", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBackground |
                     ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoBringToFrontOnFocus);
    ImGui::PopStyleVar(2);
    begin_entries(app);
    app.targets.clear();
    attempt(app, [&](App&) {
        (app.presenting ? draw_presenter : draw_workspace)(app, {0, 0, io.DisplaySize.x, io.DisplaySize.y});
    });
    draw_dialog(app);
    ImGui::End();
    attempt(app, settle_step);

    if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
        app.document.checkpoint();
        if (!typing(app) || ImGui::GetTime() > app.kept_at + 2) attempt(app, keep_unsaved_work);
    }
    const bool changed = before != app.document.deck() || pointed != std::pair(app.main.pointed, app.beside.pointed);
    if (changed || app.canvas.fonts().stale()) app.wake_in(0);
    if (!app.main.settled() || app.export_task) app.wake_in(0.1);  // for the progress bar
}

}  // namespace gridlens::ui
