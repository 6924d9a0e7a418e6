// Every check of one array in global or shared memory, through one launch.
#pragma once

#include <mutex>
#include <optional>

#include "gpu/check/access_checks.h"
#include "gpu/check/element_recorder.h"
#include "gpu/check/phase_log.h"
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
    bool record_row(const WarpPlace& warp, const RowAccess& row, const BlockOrdering& ordering);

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
    bool has_only_atomics() const { return !has_stores_ && !(elements_ && elements_->was_read()); }
    bool can_be_absorbed(bool atomics_may_meet) const;
    void settle() {
        if (elements_) elements_->settle();
    }
    bool absorb(ArrayChecks& other, bool is_deferred);
    u64 bytes_in_use() const { return elements_ ? elements_->bytes_in_use() : 0; }

    /// Ends the launch for a buffer, and returns its cells. Call this before report().
    std::shared_ptr<const Store> finish(BufferSummary& summary, BufferUse& touched);
    void report(LaunchSummary& launch);

private:
    /// What one block in flight keeps to itself.
    struct PerBlock {
        PhaseLog log;  ///< stands in front of the others
        ReadRaces reads;
        WriteHistories lists;
        std::vector<WriteHistory> writes;
    };

    PerBlock& in_block(u32 slot) { return slot < blocks_.size() ? blocks_[slot] : add_blocks(slot); }
    PerBlock& add_blocks(u32 slot);
    /// Taking 1 away makes "none" the highest.
    void note_store_line(u32 line) {
        store_line_ = std::min(store_line_ - 1, line - 1) + 1;
        has_stores_ = true;
    }
    void find_races(const WarpPlace& warp, const WarpAccess& access, const BlockOrdering& ordering);
    /// Looks for the races that a barrier rules out.
    void find_races_in_block(const WarpPlace& warp, const WarpAccess& access, const BlockOrdering& ordering);
    void close_log(const WarpPlace& warp, const BlockOrdering& ordering);
    u32 silent_lanes_of(const WarpAccess& access);
    void write_shared(const WarpPlace& warp, const WarpAccess& access, const BlockOrdering& ordering);

    const Array& array_;
    AccessRoles roles_;
    std::shared_ptr<const ByteSet> set_before_;  ///< before the launch; null if all bytes were
    Sharing followed_;
    bool shortcuts_;
    std::array<bool, 3> takes_rows_{};  ///< by Operation: whether record_row() may
    std::mutex absorbing_;
    AccessChecks readers_;
    u32 store_line_ = 0;
    bool has_stores_ = false;  ///< library code stores on no line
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

[[gnu::always_inline]] inline bool ArrayChecks::record_row(const WarpPlace& warp, const RowAccess& row,
                                                           const BlockOrdering& ordering) {
    if (!takes_rows_[static_cast<u8>(row.operation)]) return false;
    if (elements_) {
        if (!elements_->record_row(warp, row, ordering)) return false;
    } else if (array_.space == MemorySpace::Shared) {
        PhaseLog& log = in_block(warp.slot).log;
        if (!log.is_open()) return false;
        if (!log.add(row, warp.first_thread, ordering.now(), row.strength())) {
            close_log(warp, ordering);
            return false;
        }
    }
    (row.reads() ? loads_ : stores_).interrupt();
    if (row.operation == Operation::Write) note_store_line(row.line);
    return true;
}

}  // namespace gridlens::check
