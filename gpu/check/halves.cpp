// Each check's way with Halves. They are together so that the compiler can make one function of them.
#include "gpu/check/element_steps.h"
#include "gpu/check/recorder.h"

namespace gridlens::check {

template <class Each>
[[gnu::always_inline]] inline void Elements::for_each_of_half(u64 index, const Each& each) {
    const auto lead = static_cast<u32>((0 - index) % half_lanes);
    for (u32 lane = 0; lane < half_lanes;) {
        const u64 at = index + lane;
        const auto count =
            static_cast<u32>(std::min<u64>(half_lanes - lane, CellPages::page_cells - at % CellPages::page_cells));
        if (ElementCell* const run = cells_->run(at, lead)) {
            // A run that began in the page before still counts from the half's first lane.
            each(*run, count, 0);
        } else {
            ElementCell* const cells = &cells_->at(at);
            for (u32 step = 0; step < count; ++step) each(cells[step], 1, lane + step);
        }
        lane += count;
    }
}

[[gnu::noinline]] bool Elements::take_any_halves(const WarpPlace& warp, std::array<u64, 2> indices, History first,
                                                 const Ordering& ordering) {
    u32 writers = 0;
    for (u32 half = 0; first != 0 && half < 2; ++half)
        for_each_of_half(indices[half],
                         [&writers](const ElementCell& cell, u32 /*count*/, u32 /*lane*/) { writers |= cell.writer; });
    if (writers != 0) return false;
    for (u32 half = 0; half < 2; ++half) {
        const u32 visitor = warp.first_thread + half * half_lanes + 1, sm = warp.sm;
        if (first == 0) {
            for_each_of_half(indices[half], [&](ElementCell& cell, u32 count, u32 lane) __attribute__((always_inline)) {
                read_cell(cell, count, visitor + lane, sm, ordering);
            });
        } else {
            for_each_of_half(indices[half], [&](ElementCell& cell, u32 count, u32 lane) __attribute__((always_inline)) {
                write_first(cell, count, visitor + lane, first, ordering);
            });
        }
    }
    return true;
}

[[gnu::always_inline]] inline bool Elements::take_halves(const WarpPlace& warp, const Halves& halves,
                                                         std::array<u64, 2> indices, const Ordering& ordering) {
    History first = 0;
    if (halves.writes) {
        first = Histories::first({0, ordering.now(), lists_.site_of(halves.line)});
        const bool overlap = indices[1] - indices[0] + half_lanes - 1 < 2 * half_lanes - 1;
        if (first == 0 || overlap) return false;
        has_histories_ = true;
    }
    if ((indices[0] | indices[1]) % half_lanes != 0) return take_any_halves(warp, indices, first, ordering);
    ElementCell* const low = cells_->run(indices[0]);
    const bool follows = indices[1] == indices[0] + half_lanes && indices[1] % CellPages::page_cells != 0;
    ElementCell* const high = low == nullptr ? nullptr : follows ? low + 1 : cells_->run(indices[1]);
    if (high == nullptr) return take_any_halves(warp, indices, first, ordering);
    const u32 visitor = warp.first_thread + 1;
    if (halves.writes) {
        if ((low->writer | high->writer) != 0) return false;
        write_first(*low, half_lanes, visitor, first, ordering);
        write_first(*high, half_lanes, visitor + half_lanes, first, ordering);
    } else {
        read_cell(*low, half_lanes, visitor, warp.sm, ordering);
        read_cell(*high, half_lanes, visitor + half_lanes, warp.sm, ordering);
    }
    return true;
}

[[gnu::always_inline]] inline bool ArrayChecks::take_halves(const WarpPlace& warp, const Halves& halves,
                                                            std::array<u64, 2> indices, const Ordering& ordering) {
    if (halves.bytes != halves_bytes_) return false;
    if (!elements_->take_halves(warp, halves, indices, ordering)) return false;
    if (halves.writes) note_store_line(halves.line);
    return true;
}

bool Recorder::take_halves(const WarpPlace& warp, const Halves& halves) {
    ArrayChecks* const array = arrays_[halves.array].get();
    if (array == nullptr || warp.first_thread == 0) return false;
    const int shift = std::countr_zero(halves.bytes);
    const std::array indices = {halves.offsets[0] >> shift, halves.offsets[1] >> shift};
    Threads::WarpState& state = threads_.state_of(warp);
    const u32 known = halves.writes ? state.stored : state.reached;
    if (known != 0 && known != ~0U) return false;
    const u64 bytes = u64{halves.bytes} * half_lanes;
    SetBytes* const set = set_.partly_set(halves.array);
    if (set != nullptr &&
        (halves.writes ? set_.has_padding(halves.array)
                       : !set->has_all(halves.offsets[0], bytes) || !set->has_all(halves.offsets[1], bytes)))
        return false;
    if (!array->take_halves(warp, halves, indices, orderings_[warp.slot])) return false;
    if (set != nullptr && halves.writes) {
        set->add(halves.offsets[0], bytes);
        set->add(halves.offsets[1], bytes);
    }
    // Nothing is followed in such an array.
    missed_sharing_ |= array->elements().sharing() != Sharing::None;
    if (known == 0) {
        state.pattern = {
            {static_cast<u32>(indices[0]), static_cast<u32>(indices[1])}, 1, static_cast<u16>(halves.array + 1)};
    }
    state.reached = ~0U;
    if (halves.writes) state.stored = ~0U;
    (halves.writes ? state.wrote : state.read) = ~0U;
    return true;
}

}  // namespace gridlens::check
