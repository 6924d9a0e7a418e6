// Cuts a wave's run into ticks: one warp, one source line.
#pragma once

#include "gpu/record/moment.h"
#include "gpu/sim/replay/access_log.h"
#include "gpu/sim/replay/variables.h"

namespace gridlens::sim {

/// As a listener, it also gathers what block_state() needs.
class Ticker final : public Watcher, public Listener {
public:
    /// Becomes the machine's watcher. The machine has Detail::Watched.
    explicit Ticker(Machine& machine) : machine_(machine) { machine.watcher = this; }

    /// Runs one tick of the wave in flight. False if there are no more.
    bool step(Control& control);

    /// The tick that has just run.
    const Tick& tick() const { return tick_; }
    BlockState block_state() const;

    bool pauses_at(const Note& note, const Context& context) override;
    void block_begins(u32 slot) override;
    void accessed(const WarpPlace& warp, const WarpAccess& access) override;

private:
    struct BlockNotes {
        std::array<u32, warp_size> lines{};              ///< the last that each warp ran
        std::vector<std::vector<std::byte>> shared_set;  ///< a 1 for each byte that was stored to
    };

    std::vector<LaneState> lanes() const;
    SharedArray shared_array(u32 number) const;

    Machine& machine_;
    std::vector<BlockNotes> blocks_;  ///< by slot

    Tick tick_;
    u32 slot_ = 0;
    const Frame* frame_ = nullptr;  ///< null until the tick has met a note
    u64 serial_ = 0;
    Stretch stretch_;
    std::vector<std::pair<u32, u32>> visited_;  ///< each note's statement, and the lanes that came to it
    std::array<AccessLog, warp_size> accesses_;
    u32 accessing_ = 0;
};

}  // namespace gridlens::sim
