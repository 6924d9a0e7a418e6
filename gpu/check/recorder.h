// Hands a launch's events to every check, and collects what they found.
#pragma once

#include "gpu/check/blocked.h"
#include "gpu/check/elements.h"
#include "gpu/check/shared_races.h"
#include "gpu/check/threads.h"

namespace gridlens::check {

/// Output past this many bytes is dropped.
inline constexpr std::size_t most_output_bytes = std::size_t{1} << 20;

struct Setup {
    LaunchShape shape;
    std::vector<Array> arrays;     ///< the job's buffers come first, in order
    std::vector<Touched> earlier;  ///< for each buffer
    u32 sm_count = 1;
    bool keep_thread_cells = true;
};

class Recorder final : public Listener {
public:
    explicit Recorder(Setup setup);

    void block_begins(u32 slot) override;
    void warp_begins(const WarpPlace& warp) override;
    void accessed(const WarpPlace& warp, const WarpAccess& access) override;
    void printed(const WarpPlace& warp, u32 lane, const std::string& text) override;
    void block_synced(u32 slot) override { orderings_[slot].sync_block(); }
    void lanes_synced(const WarpPlace& warp, u32 lanes) override { orderings_[warp.slot].sync_lanes(warp.warp, lanes); }
    void failed(const Fault& fault) override;
    void warp_ends(const WarpPlace& warp, std::span<const u32> lines, std::span<const u32> lanes) override;

    // The state so far.
    const Threads& threads() const { return threads_; }
    Elements& elements(u32 array);
    const std::vector<OutsideCell>& outside(u32 array) { return arrays_[array].outside.cells(); }
    const std::string& output() const { return output_; }

    /// Ends the launch, and brings `touched` up to date for each buffer.
    LaunchSummary finish(std::vector<Touched>& touched);

private:
    struct ArrayState {
        std::unique_ptr<Elements> elements;  ///< made on first use
        Blocked outside{FindingKind::OutOfBounds}, misaligned{FindingKind::Misaligned};
        u32 store_line = 0;
    };

    Setup setup_;
    Threads threads_;
    std::vector<Ordering> orderings_;  ///< by slot
    std::vector<ArrayState> arrays_;
    SharedRaces shared_races_;
    std::vector<Fault> failures_;
    std::string output_;
};

}  // namespace gridlens::check
