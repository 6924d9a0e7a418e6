// Stepping and playing through time, as the keys and the timeline's buttons ask for it.
#pragma once

#include <random>

#include "app/explore/host.h"
#include "app/explore/live_view.h"

namespace gridlens::explore {

class Player {
public:
    Player(Host& host, LiveView& view, std::minstd_rand& random) : host_(host), view_(view), random_(random) {}

    /// Call it every frame.
    void follow();

    /// Whether the time is after the last launch.
    bool at_the_end() const;
    void step(int direction);
    void go_to_start();
    void go_to_end();
    /// Pauses at a time of the shown launch, or with none at its end.
    void scrub_to(std::optional<Time> time);
    /// Makes the steps finer by so many grains, or coarser if that is negative, as far as there are grains.
    void change_grain(int by);
    /// Goes to the first line of the selected thread's warp. If a whole block is selected, or the steps are by barrier,
    /// it goes to the block's first barrier.
    void step_selected_warp();
    /// Shuffling also starts playing, since the point is to see blocks finish out of order.
    void shuffle();

    bool playing() const { return playing_; }
    void toggle_play();
    void pause() { playing_ = false; }
    /// Pauses, and drops the steps that are under way.
    void interrupt();
    /// As interrupt(), before showing a state that was not reached by steps.
    void stop();

    /// Also tells the user the new speed.
    void change_speed(int by);
    /// One faster, and from the fastest round to the slowest.
    void next_speed();
    /// "4/s"
    std::string speed_text() const;

private:
    void advance(run::Move move);

    Host& host_;
    LiveView& view_;
    std::minstd_rand& random_;
    bool playing_ = false;
    int speed_ = 2;
    double last_step_ = 0;
};

}  // namespace gridlens::explore
