// Which bytes of global and shared memory something has written. A store to part of a struct sets its padding too.
#pragma once

#include <optional>

#include "gpu/check/buffer_use.h"
#include "gpu/check/row_access.h"
#include "gpu/check/set_bytes.h"

namespace gridlens::check {

/// For each array: the bytes that are set. Null, or no entry, stands for all of them.
using SetsByArray = std::vector<std::shared_ptr<const ByteSet>>;

SetsByArray sets_of(std::span<const BufferUse> buffers);

class SetMemory {
public:
    /// `arrays` must outlive this object. `first` is for global memory; shared memory starts unset in each block.
    SetMemory(std::span<const Array> arrays, SetsByArray first);

    void block_begins(u32 slot);
    /// True if the access read bytes that were not set.
    bool accessed(u32 slot, const WarpAccess& access);
    /// Like accessed().
    [[gnu::always_inline]] bool record_row(u32 slot, const RowAccess& row) {
        SetBytes* const set = find(slot, row.array);
        return set != nullptr && record_partly_set(slot, *set, row);
    }

    /// The set bytes of an array as the block in this slot sees it; null if all are set.
    [[gnu::always_inline]] SetBytes* find(u32 slot, u32 array) {
        State& state = states_[array] ? *states_[array] : state_of(array);
        if (!state.is_shared) return state.global && !state.global->full() ? &*state.global : nullptr;
        if (slot >= state.shared.size()) add_blocks(slot, array);
        return state.shared[slot].full() ? nullptr : &state.shared[slot];
    }

    /// Takes over the bytes that other blocks set in `other`.
    void absorb(SetMemory& other);
    /// The set bytes of an array in global memory: its first set itself if nothing has changed; otherwise null if all
    /// bytes are set.
    std::shared_ptr<const ByteSet> result(u32 array) const;

private:
    struct Range {
        u32 begin = 0, end = 0;
    };
    struct State {
        std::vector<Range> padding;  ///< of an element; all of it if the type's fields are not known
        bool is_shared = false;
        std::optional<SetBytes> global;
        std::vector<SetBytes> shared;  ///< by slot
    };

    State& state_of(u32 array);
    void add_blocks(u32 slot, u32 array);
    /// Whether a store may set more than its own bytes.
    bool has_padding(u32 array) const { return !states_[array]->padding.empty(); }
    bool record_partly_set(u32 slot, SetBytes& set, const RowAccess& row);
    /// Takes each half of the warp as one range. False if that does not settle the access.
    bool settles(SetBytes& set, const RowAccess& row);
    void store(SetBytes& set, const WarpAccess& access);

    std::span<const Array> arrays_;
    SetsByArray first_;
    std::vector<std::unique_ptr<State>> states_;  ///< made on first use
    std::vector<u32> used_;
};

}  // namespace gridlens::check
