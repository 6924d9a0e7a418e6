// The bar under the picture: step, play, the grain, and the scrubber.
#include <cmath>

#include "app/picture/block_card.h"
#include "app/picture/typeset.h"
#include "app/ui/panels.h"
#include "app/ui/player.h"
#include "app/ui/widgets.h"

namespace gridlens::ui {
namespace {

using picture::Font;

/// Over the launch's waves at the coarse grains; at the fine ones, over the ticks of the wave in flight.
void draw_scrubber(App& app, const Rect& area) {
    const run::Frame& frame = app.frame();
    const u64 waves = run::wave_count(*frame.outcome, frame.cursor.order);
    const Time time = frame.stop ? frame.stop->moment.time : Time{waves, 0};
    const u64 ticks = frame.stop && frame.cursor.grain >= scene::Grain::Warp ? frame.stop->wave_ticks : 0;
    const auto length = static_cast<double>(std::max<u64>(ticks > 0 ? ticks : waves, 1));
    // The scale must not change under the hand, as it would on leaving the end at a fine grain.
    bool& by_tick = *ImGui::GetStateStorage()->GetBoolRef(ImGui::GetID("by tick"));
    if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) by_tick = ticks > 0;
    const double steps = by_tick ? length : static_cast<double>(std::max<u64>(waves, 1));
    const auto at = track(app, "time", area, static_cast<double>(by_tick ? time.tick : time.wave) / steps);
    if (!at || waves == 0) return;
    const auto step = static_cast<u64>(std::llround(*at * steps));
    app.player.playing = false;
    app.main.stepped = true;
    app.state().cursor.time = by_tick ? Time{time.wave, step} : Time{step, 0};
    if (!by_tick && step == waves) app.state().cursor.time.reset();
}

}  // namespace

void draw_timeline(App& app, Rect area) {
    const picture::Style& style = app.style();
    const run::Frame& frame = app.frame();
    fill(app, area.cut_top(1), style.theme.border);
    if (!frame.outcome) return;
    area.cut_left(style.px(14));
    area.cut_right(style.px(14));
    area.cut_top(style.px(9));
    Rect row = area.cut_top(style.px(29));
    const auto room_for = [&](const std::string& text) {
        const Rect rect = row.cut_left(button_width(app, text) - style.px(3));
        row.cut_left(style.px(3));
        return rect;
    };
    if (button(app, room_for("Back"), "Back", "One step back (,)")) step(app, -1);
    if (button(app, room_for("Pause"), app.player.playing ? "Pause" : "Play", "Play or pause (Space)"))
        toggle_play(app);
    if (button(app, room_for("Step"), "Step", "One step on (.)", true)) {
        at_the_end(app) ? go_to_start(app) : step(app, 1);
    }
    row.cut_left(style.px(6));
    const std::vector<std::string> grains = {"Launch", "Block", "Warp", "Line"};
    const Rect grain_area = row.cut_left(choice_width(app, grains) - style.px(12));
    if (const auto chosen = choice(app, grain_area, grains, static_cast<std::size_t>(app.state().cursor.grain),
                                   "The size of a step ([ and ])")) {
        set_grain(app, static_cast<int>(*chosen));
    }
    row.cut_left(style.px(10));
    if (!has_pin_strip(app) &&
        button(app, row.cut_right(button_width(app, "Pin")), "Pin", "Keep this state as a step of a class (P)"))
        app.open_dialog(Dialog::Pin);
    row.cut_right(style.px(8));
    const bool gives_away_blocks = frame.view.hidden && !picture::shows_block(frame);
    const std::string time =
        gives_away_blocks || app.main.live.stale() ? "" : run::time_text(*frame.outcome, frame.moment());
    const float time_width = std::max(style.width(time, Font::Text, style.text_size(12)) + style.px(8), style.px(124));
    const float shortest_scrubber = style.px(28);
    if (row.width() > time_width + shortest_scrubber)
        label(app, row.cut_right(time_width), {time, Font::Text, style.theme.ink}, 12, picture::Align::Right);
    if (row.width() >= shortest_scrubber) draw_scrubber(app, row);

    if (!frame.stop) return;
    area.cut_top(style.px(3));
    area.cut_bottom(style.px(3));
    if (button(app, area.cut_right(button_width(app, "Shuffle")), "Shuffle",
               "Another order, several blocks at once (S)", frame.cursor.order != Order{}))
        shuffle(app);
    area.cut_right(style.px(3));
    if (button(app, area.cut_right(button_width(app, "0.5/s")), speed_text(app), "Steps a second (< and >)")) {
        const int before = app.player.speed;
        change_speed(app, 1);
        if (app.player.speed == before) app.player.speed = 0;
    }
    area.cut_right(style.px(6));
    const picture::Run order = {run::order_text(frame.cursor.order), Font::Text, style.theme.muted};
    label(app, area, order, size_to_fit(style, {order}, style.px(12), style.px(10), area.width()) / style.scale);
}

}  // namespace gridlens::ui
