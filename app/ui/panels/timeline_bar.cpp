#include "app/ui/panels/timeline_bar.h"

#include "app/picture/block_card.h"

namespace gridlens::ui {

/// The scrubber runs over the launch's waves at the coarse grains; at the fine ones, over the ticks of the wave in
/// flight.
void TimelineBar::draw_scrubber(const Rect& area) {
    const run::Frame& frame = view_.frame();
    const u64 waves = run::wave_count(*frame.outcome, frame.cursor.order);
    const Time time = frame.stop ? frame.stop->moment.time : Time{waves, 0};
    const u64 ticks = frame.stop && frame.cursor.grain >= scene::Grain::Barrier ? frame.stop->wave_ticks : 0;
    const auto length = static_cast<double>(std::max<u64>(ticks > 0 ? ticks : waves, 1));
    // The scale must not change under the hand, as it would on leaving the end at a fine grain.
    if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) by_tick_ = ticks > 0;
    const double steps = by_tick_ ? length : static_cast<double>(std::max<u64>(waves, 1));
    const auto at = ui_.track("time", area, static_cast<double>(by_tick_ ? time.tick : time.wave) / steps);
    if (!at || waves == 0) return;
    const auto step = static_cast<u64>(std::llround(*at * steps));
    if (by_tick_) return player_.scrub_to(Time{time.wave, step});
    player_.scrub_to(step == waves ? std::nullopt : std::optional(Time{step, 0}));
}

void TimelineBar::draw(Rect area, bool offers_pin) {
    const run::Frame& frame = view_.frame();
    ui_.fill(area.cut_top(1), ui_.theme.border);
    if (!frame.outcome) return;
    area.cut_left(ui_.px(14));
    area.cut_right(ui_.px(14));
    area.cut_top(ui_.px(9));
    Rect row = area.cut_top(ui_.px(29));
    const auto room_for = [&](const std::string& text) {
        return ui_.take_left(row, ui_.button_width(text) - ui_.px(3), 3);
    };
    if (ui_.button(room_for("Back"), "Back", "One step back (,)")) player_.step(-1);
    if (ui_.button(room_for("Pause"), player_.playing() ? "Pause" : "Play", "Play or pause (Space)"))
        player_.toggle_play();
    if (ui_.button(room_for("Step"), "Step", "One step on (.)", true))
        player_.at_the_end() ? player_.go_to_start() : player_.step(1);
    row.cut_left(ui_.px(6));
    const std::vector<std::string> grains = {"Launch", "Block", "Barrier", "Warp", "Line"};
    const Rect grain_area = ui_.take_left(row, ui_.choice_width(grains) - ui_.px(12), 10);
    ui_.choose(grain_area, grains, document_.state().cursor.grain, "The size of a step ([ and ])");
    if (offers_pin && ui_.button_right(row, 0, "Pin", "Keep this state as a step of a class (P)")) pin_.open();
    row.cut_right(ui_.px(8));
    const bool gives_away_blocks = frame.view.hidden && !picture::shows_block(frame);
    const std::string time = gives_away_blocks || view_.live.stale() ? "" : run::time_text(frame);
    const float time_width = std::max(ui_.text_width(time, Font::Text, 12) + ui_.px(8), ui_.px(124));
    const float shortest_scrubber = ui_.px(28);
    const bool time_fits = row.width() > time_width + shortest_scrubber * (frame.stop ? 3.0F : 1.0F);
    if (time_fits) ui_.label(row.cut_right(time_width), ui_.plain(time), 12, Align::Right);
    if (row.width() >= shortest_scrubber) draw_scrubber(row);

    if (!frame.stop) return;
    area.cut_top(ui_.px(3));
    area.cut_bottom(ui_.px(3));
    if (ui_.button_right(area, 3, "Shuffle", "Another order, several blocks at once (S)",
                         frame.cursor.order != Order{}))
        player_.shuffle();
    const Rect speed_area = ui_.take_right(area, ui_.button_width("0.5/s"), 6);
    if (ui_.button(speed_area, player_.speed_text(), "Steps a second (< and >)")) player_.next_speed();
    if (!time_fits && !time.empty())
        ui_.label(area.cut_left(ui_.text_width(time, Font::Text, 12) + ui_.px(10)), ui_.plain(time), 12);
    const picture::Run order = ui_.muted(run::order_text(frame.cursor.order));
    ui_.label(area, order, size_to_fit(ui_.style, {order}, ui_.px(12), ui_.px(10), area.width()) / ui_.style.scale);
}

}  // namespace gridlens::ui
