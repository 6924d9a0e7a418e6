// A run of the shown launch that stands at some Time and can only go forward.
#pragma once

#include "gpu/check/recorder.h"
#include "gpu/sim/replay/ticker.h"

namespace gridlens::sim {

/// What the launches before the shown one left.
struct Start {
    Snapshot memory;
    std::vector<check::Touched> touched;
    check::Followed followed;
    std::vector<Fault>
        faults;  ///< of the shown launch  ///< the buffers in which the shown launch has a read-write race
};

class Cursor final : private Listener {
public:
    /// With `only_wave`, it skips the waves before that one, and its moments have the derived form.
    /// `job` and `start` must outlive it.
    Cursor(const Job& job, const Start& start, Order order, std::optional<u64> only_wave);

    bool can_reach(Order order, Time time) const;

    /// Lists the ticks of a wave that has not started. A cursor is used either for this or for moments.
    std::vector<Tick> ticks(u64 wave, Control& control);
    Moment moment(Time time, Control& control);

private:
    void accessed(const WarpPlace& warp, const WarpAccess& access) override;

    bool halted() const { return plain_.halted() || watched_.halted(); }
    void start_wave(Machine& machine);
    void go_to_wave(u64 wave, Control& control);
    /// False if the wave has no more ticks.
    bool step(Control& control);

    void add_threads(Moment& moment) const;
    void add_cells(Moment& moment);
    void add_patches(Moment& moment);

    const Job& job_;
    const LaunchShape& shape_;
    const Start& start_;
    Order order_;
    std::optional<u64> only_wave_;
    BlockQueue queue_;
    Memory memory_;
    Machine plain_, watched_;  ///< whole waves run on the first, which is faster
    Ticker ticker_;
    std::optional<check::Recorder> recorder_;
    std::vector<std::vector<u32>> reached_;  ///< for the derived form: each buffer's elements so far
    Time time_;
    bool in_flight_ = false;
};

}  // namespace gridlens::sim
