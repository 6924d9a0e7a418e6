// Every check of one array in global or shared memory, through one launch.
#pragma once

#include <mutex>
#include <optional>

#include "gpu/check/access_checks.h"
#include "gpu/check/element_recorder.h"
#include "gpu/check/read_races.h"

namespace gridlens::check {

class ArrayChecks {
public:
    /// In global memory, read-write races are looked for only as far as `followed` says. `array` must outlive the
    /// checks.
    ArrayChecks(const Array& array, const BufferUse& earlier, Sharing followed, LaunchSettings settings);

    void block_begins(u32 slot);
    void block_synced(u32 slot);
    void accessed(const WarpPlace& warp, const WarpAccess& access, const BlockOrdering& ordering);
    /// Returns false, with nothing changed, if the access needs accessed().
    [[gnu::always_inline]] bool record_coalesced(const WarpPlace& warp, const CoalescedAccess& access,
                                                 std::array<u64, 2> indices, const BlockOrdering& ordering) {
        if (access.bytes != coalesced_bytes_[access.writes ? 1 : 0]) return false;
        if (!elements_->record_coalesced(warp, access, indices, ordering)) return false;
        if (access.writes) note_store_line(access.line);
        return true;
    }

    // The state so far, of an array in global memory.
    const ElementRecorder& elements() const { return *elements_; }
    /// The flags that an element's cell gets from these checks.
    u32 marks(u64 index) const {
        return (read_races_.has(index) ? ElementCell::read_raced : 0) | readers_.flags_of(index);
    }
    void mark(CellPages& cells) const;
    const std::vector<OutsideCell>& outside() { return readers_.get<OutOfBoundsCheck>().cells(); }

    /// How far reads would have to be followed, judging by the accesses so far.
    Sharing sharing() const { return elements_ ? elements_->sharing() : Sharing::None; }
    bool has_global_race() const { return elements_ && elements_->races().has_race(); }
    bool missed_sharing() const { return sharing() > followed_; }

    // For blocks that are checked apart: see Recorder.
    bool can_be_absorbed() const;
    void settle() {
        if (elements_) elements_->settle();
    }
    bool absorb(ArrayChecks& other);
    u64 bytes_in_use() const { return elements_ ? elements_->bytes_in_use() : 0; }

    /// Ends the launch for a buffer, and returns its cells. Call this before report().
    std::shared_ptr<const Store> finish(BufferSummary& summary, BufferUse& touched);
    void report(LaunchSummary& launch);

private:
    /// What one block in flight keeps to itself.
    struct PerBlock {
        ReadRaces reads;
        WriteHistories lists;
        std::vector<WriteHistory> writes;
    };

    PerBlock& in_block(u32 slot) { return slot < blocks_.size() ? blocks_[slot] : add_blocks(slot); }
    PerBlock& add_blocks(u32 slot);
    /// Taking 1 away makes "none" the highest.
    void note_store_line(u32 line) { store_line_ = std::min(store_line_ - 1, line - 1) + 1; }
    void find_races(const WarpPlace& warp, const WarpAccess& access, const BlockOrdering& ordering);
    void write_shared(const WarpPlace& warp, const WarpAccess& access, const BlockOrdering& ordering);

    const Array& array_;
    AccessRoles roles_;
    std::shared_ptr<const ByteSet> set_before_;  ///< before the launch; null if all bytes were
    Sharing followed_;
    bool shortcuts_;
    /// The lane's size that record_coalesced() accepts, in a load and in a store.
    std::array<u32, 2> coalesced_bytes_{};
    std::mutex absorbing_;
    AccessChecks readers_;
    u32 store_line_ = 0;
    RepeatFilter loads_, stores_;
    ReadRaceTally read_races_;
    std::vector<PerBlock> blocks_;  ///< by slot

    // In global memory.
    std::optional<ElementRecorder> elements_;
    std::optional<ReadRaces> reads_;

    // In shared memory, which starts afresh in each block. An index counts once, however many blocks race on it.
    WriteRaceTally shared_races_;
    std::vector<bool> raced_;
};

}  // namespace gridlens::check
