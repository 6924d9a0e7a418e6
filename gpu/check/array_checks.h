// Every check of one array in global or shared memory, through one launch.
#pragma once

#include <mutex>
#include <optional>

#include "gpu/check/blocked.h"
#include "gpu/check/elements.h"
#include "gpu/check/read_races.h"
#include "gpu/check/repeats.h"

namespace gridlens::check {

class ArrayChecks {
public:
    /// In global memory, read-write races are looked for only as far as `followed` says. `array` must outlive it.
    ArrayChecks(const Array& array, const Touched& earlier, Sharing followed, Manner manner);

    void block_begins(u32 slot);
    void block_synced(u32 slot);
    void accessed(const WarpPlace& warp, const WarpAccess& access, const Ordering& ordering);
    /// False, with nothing changed, if it needs accessed().
    bool take_halves(const WarpPlace& warp, const Halves& halves, std::array<u64, 2> indices, const Ordering& ordering);

    // The state so far, of an array in global memory.
    const Elements& elements() const { return *elements_; }
    /// The flags that an element's cell gets from these checks.
    u32 marks(u64 index) const;
    void mark(CellPages& cells) const;
    const std::vector<OutsideCell>& outside() { return outside_.cells(); }

    /// How much would have to be followed, from what it has seen.
    Sharing sharing() const { return elements_ ? elements_->sharing() : Sharing::None; }
    bool has_global_race() const { return elements_ && elements_->races().has_race(); }
    bool missed_sharing() const { return sharing() > followed_; }

    // For blocks that are checked apart: see Recorder.
    bool can_be_absorbed() const;
    void settle();
    bool absorb(ArrayChecks& other);
    u64 bytes_in_use() const { return elements_ ? elements_->bytes_in_use() : 0; }

    /// Ends the launch for a buffer, and returns its cells. It comes before report().
    std::shared_ptr<const Store> finish(BufferSummary& summary, Touched& touched);
    void report(LaunchSummary& launch);

private:
    /// What one block in flight keeps to itself.
    struct InBlock {
        ReadRaces reads;
        Histories lists;
        std::vector<History> writes;
    };

    InBlock& in_block(u32 slot) { return slot < blocks_.size() ? blocks_[slot] : add_blocks(slot); }
    InBlock& add_blocks(u32 slot);
    /// Taking 1 away makes "none" the highest.
    void note_store_line(u32 line) { store_line_ = std::min(store_line_ - 1, line - 1) + 1; }
    void find_races(const WarpPlace& warp, const WarpAccess& access, const Ordering& ordering);
    u32 silent_lanes_of(const WarpAccess& access);
    void write_shared(const WarpPlace& warp, const WarpAccess& access, const Ordering& ordering);

    const Array& array_;
    Roles roles_;
    std::shared_ptr<const ByteSet> set_before_;  ///< before the launch; null if all bytes were
    Sharing followed_;
    bool shortcuts_;
    u32 halves_bytes_ = 0;  ///< of the Halves that it may take
    std::mutex absorbing_;
    Blocked outside_{FindingKind::OutOfBounds}, misaligned_{FindingKind::Misaligned};
    u32 store_line_ = 0;
    Repeats loads_, stores_;
    ReadRaceTally read_races_;
    std::vector<InBlock> blocks_;  ///< by slot

    // In global memory.
    std::optional<Elements> elements_;
    std::optional<ReadRaces> reads_;

    // In shared memory, which starts afresh in each block. An index counts once, however many blocks race on it.
    RaceTally shared_races_;
    std::vector<bool> raced_;
};

}  // namespace gridlens::check
