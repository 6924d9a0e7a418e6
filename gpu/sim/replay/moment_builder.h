// Runs the shown launch forward with its checks, and gives its state at each Time that is asked for.
#pragma once

#include "gpu/check/recorder.h"
#include "gpu/sim/replay/stepper.h"

namespace gridlens::sim {

/// What the launches before the shown one left.
struct ReplayStart {
    Snapshot memory;
    std::vector<check::BufferUse> touched;
};

class MomentBuilder final : private Listener {
public:
    /// With `only_wave`, the waves before that one are skipped, and the moments have the derived form. `faults` are the
    /// shown launch's. All the arguments must outlive the builder.
    MomentBuilder(const Job& job, const ReplayStart& start, std::span<const Fault> faults, Order order,
                  std::optional<u64> only_wave);

    bool can_reach(Order order, Time time) const { return stepper_.can_reach(order, time); }
    Moment moment(Time time, Control& control);

private:
    void accessed(const WarpPlace& warp, const WarpAccess& access) override;

    void add_threads(Moment& moment) const;
    void add_cells(Moment& moment);
    void add_patches(Moment& moment);

    const Job& job_;
    const ReplayStart& start_;
    Order order_;
    bool derives_;
    WaveStepper stepper_;
    check::Recorder recorder_;
    std::vector<std::vector<u32>> reached_;  ///< for the derived form: each buffer's elements so far
};

}  // namespace gridlens::sim
