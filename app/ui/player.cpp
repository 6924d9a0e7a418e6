#include "app/ui/player.h"

#include <fmt/format.h>

#include "app/run/commands.h"

namespace gridlens::ui {
namespace {

using run::Move;

constexpr std::array speeds = {0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0, 512.0, 4096.0, 32768.0};  // steps a second

void advance(App& app, Move move) {
    app.main.stepped = true;
    app.main.live.move(move);
}

}  // namespace

bool at_the_end(App& app) {
    return !app.state().cursor.time && app.state().setup.launch + 1 == app.scene().launch_count();
}

void step(App& app, int direction) {
    app.player.playing = false;
    if (direction > 0 && at_the_end(app) && !app.main.live.moving())
        return app.tell("That is the end. Home goes to the start.");
    advance(app, {direction > 0 ? Move::Kind::Forward : Move::Kind::Back});
}

void go_to_start(App& app) {
    app.main.live.stop_moving();
    run::show_launch(app.state(), 0);
    app.state().cursor.time = Time{};
}

void go_to_end(App& app) {
    app.player.playing = false;
    app.main.live.stop_moving();
    run::show_launch(app.state(), app.scene().launch_count() - 1);
    app.state().cursor.time.reset();
}

void set_grain(App& app, int grain) { app.state().cursor.grain = static_cast<scene::Grain>(std::clamp(grain, 0, 3)); }

void step_selected_warp(App& app) {
    const auto thread = app.outcome() != nullptr ? run::focused_thread(app.frame()) : std::nullopt;
    if (!thread) throw BadInput("Select a thread first: click one, or press / and type its index.");
    app.player.playing = false;
    advance(app, {Move::Kind::ToThread, *thread});
}

void shuffle(App& app) {
    if (app.outcome() == nullptr) return;
    app.main.live.stop_moving();
    run::toggle_shuffle(app.state(), app.outcome()->shape().grid.count(), static_cast<u32>(app.random() % 9999 + 1));
    app.player.playing = app.state().cursor.order != Order{};
    app.player.last_step = ImGui::GetTime();
    if (app.state().cursor.grain == scene::Grain::Launch) app.state().cursor.grain = scene::Grain::Block;
}

void stop_playing(App& app) {
    app.main.live.stop_moving();
    app.main.stepped = app.player.playing = false;
}

void walk_class(App& app, int direction) {
    if (app.document.deck().pins.empty() && !app.state().view.hidden) return step(app, direction);
    stop_playing(app);
    const bool to_solve =
        app.lesson.step.teaching.exercise && !app.state().view.hidden && !app.document.has_unsaved_code();
    if (app.presenting && direction > 0 && to_solve && !app.document.shows_solution()) return toggle_solution(app);
    app.next_finding = 0;
    app.document.walk(direction);
}

void toggle_play(App& app) {
    app.player.playing = !app.player.playing;
    app.player.last_step = ImGui::GetTime();
    if (app.player.playing && at_the_end(app)) go_to_start(app);
}

void change_speed(App& app, int by) {
    app.player.speed = std::clamp(app.player.speed + by, 0, static_cast<int>(speeds.size()) - 1);
}

std::string speed_text(const App& app) { return fmt::format("{}/s", speeds.at(app.player.speed)); }

void play(App& app) {
    Player& player = app.player;
    if (at_the_end(app) || !app.main.live.error().empty()) player.playing = false;
    if (!player.playing) return;
    const double speed = speeds.at(player.speed), now = ImGui::GetTime();
    const double due = (now - player.last_step) * speed;
    app.wake_in(std::max((1 - due) / speed, 0.005));
    scene::Cursor& cursor = app.state().cursor;
    const run::Outcome* outcome = app.outcome();
    if (due < 1 || app.main.live.moving() || outcome == nullptr || outcome->setup != app.state().setup) return;
    if (app.frame().stop && app.frame().cursor != cursor) return;  // the last step is not on the screen yet
    player.last_step = now;
    // Faster than the frames come, whole blocks can be passed over.
    if (cursor.time && cursor.grain == scene::Grain::Block && due >= 2 && speed > 16) {
        const u64 last = std::max<u64>(run::wave_count(*outcome, cursor.order), 1) - 1;
        cursor.time = Time{std::min(cursor.time->wave + static_cast<u64>(std::min(due, speed / 4)) - 1, last), 0};
    }
    advance(app, {Move::Kind::Forward});
}

}  // namespace gridlens::ui
