#include "app/explore/player.h"

#include <fmt/format.h>

#include "app/run/commands.h"

namespace gridlens::explore {

using run::Move;

constexpr std::array speeds = {0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0, 512.0, 4096.0, 32768.0};  // steps a second

void Player::advance(Move move) {
    view_.stepped = true;
    view_.live.move(move);
}

bool Player::at_the_end() const {
    return !host_.state().cursor.time && host_.state().setup.launch + 1 == host_.scene()->launch_count();
}

void Player::step(int direction) {
    playing_ = false;
    if (direction > 0 && at_the_end() && !view_.live.moving())
        return host_.tell("That is the end. Home goes to the start.");
    advance({direction > 0 ? Move::Kind::Forward : Move::Kind::Back});
}

void Player::go_to_start() {
    view_.live.stop_moving();
    run::show_launch(host_.state(), 0);
    host_.state().cursor.time = Time{};
}

void Player::go_to_end() {
    interrupt();
    run::show_launch(host_.state(), host_.scene()->launch_count() - 1);
    host_.state().cursor.time.reset();
}

void Player::scrub_to(std::optional<Time> time) {
    playing_ = false;
    view_.stepped = true;
    host_.state().cursor.time = time;
}

void Player::change_grain(int by) {
    scene::Grain& grain = host_.state().cursor.grain;
    const int finest = static_cast<int>(scene::grain_words.size()) - 1;
    grain = static_cast<scene::Grain>(std::clamp(static_cast<int>(grain) + by, 0, finest));
}

void Player::step_selected_warp() {
    const auto thread = view_.outcome() != nullptr ? run::focused_thread(view_.frame()) : std::nullopt;
    const std::optional<Dim3> block = view_.outcome() != nullptr ? view_.frame().selection.block : std::nullopt;
    if (!thread && !block) throw BadInput("Select a thread first: click one, or press / and type its index.");
    playing_ = false;
    const LaunchShape& shape = view_.outcome()->shape();
    if (block) return advance({Move::Kind::ToBlock, rank_of(*block, shape.grid)});
    const bool by_barrier = host_.state().cursor.grain == scene::Grain::Barrier;
    advance(by_barrier ? Move{Move::Kind::ToBlock, *thread / shape.block.count()}
                       : Move{Move::Kind::ToThread, *thread});
}

void Player::shuffle() {
    if (view_.outcome() == nullptr) return;
    view_.live.stop_moving();
    run::toggle_shuffle(host_.state(), view_.outcome()->shape().grid.count(), static_cast<u32>(random_() % 9999 + 1));
    playing_ = host_.state().cursor.order != Order{};
    last_step_ = host_.now();
    if (host_.state().cursor.grain == scene::Grain::Launch) host_.state().cursor.grain = scene::Grain::Block;
}

void Player::interrupt() {
    view_.live.stop_moving();
    playing_ = false;
}

void Player::stop() {
    interrupt();
    view_.stepped = false;
}

void Player::toggle_play() {
    playing_ = !playing_;
    last_step_ = host_.now();
    if (playing_ && at_the_end()) go_to_start();
}

void Player::change_speed(int by) {
    speed_ = std::clamp(speed_ + by, 0, static_cast<int>(speeds.size()) - 1);
    host_.tell("Playing at " + speed_text());
}

void Player::next_speed() { speed_ = (speed_ + 1) % static_cast<int>(speeds.size()); }

std::string Player::speed_text() const { return fmt::format("{}/s", speeds.at(speed_)); }

void Player::follow() {
    if (at_the_end() || !view_.live.error().empty()) playing_ = false;
    if (!playing_) return;
    const double speed = speeds.at(speed_), now = host_.now();
    const double due = (now - last_step_) * speed;
    host_.wake_in(std::max((1 - due) / speed, 0.005));
    scene::Cursor& cursor = host_.state().cursor;
    const run::Outcome* outcome = view_.outcome();
    if (due < 1 || view_.live.moving() || outcome == nullptr || outcome->setup != host_.state().setup) return;
    if (view_.frame().stop && view_.frame().cursor != cursor) return;  // the last step is not on the screen yet
    last_step_ = now;
    // Faster than the frames come, whole blocks can be passed over.
    if (cursor.time && cursor.grain == scene::Grain::Block && due >= 2 && speed > 16) {
        const u64 last = std::max<u64>(run::wave_count(*outcome, cursor.order), 1) - 1;
        cursor.time = Time{std::min(cursor.time->wave + static_cast<u64>(std::min(due, speed / 4)) - 1, last), 0};
    }
    advance({Move::Kind::Forward});
}

}  // namespace gridlens::explore
