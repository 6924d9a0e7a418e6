#include "gpu/check/recorder.h"

#include <algorithm>
#include <tuple>

namespace gridlens::check {

Recorder::Recorder(Setup setup)
    : setup_(std::move(setup)), threads_(setup_.shape, setup_.keep_thread_cells), arrays_(setup_.arrays.size()) {}

void Recorder::block_begins(u32 slot) {
    if (slot >= orderings_.size()) orderings_.resize(slot + 1);
    shared_races_.block_begins(slot);
}

void Recorder::warp_begins(const WarpPlace& warp) {
    if (warp.warp == 0) orderings_[warp.slot].reset(warp.first_thread, static_cast<u32>(setup_.shape.block.count()));
    threads_.warp_begins(warp);
}

Elements& Recorder::elements(u32 array) {
    std::unique_ptr<Elements>& elements = arrays_[array].elements;
    if (!elements) {
        const Touched earlier = array < setup_.earlier.size() ? setup_.earlier[array] : Touched{};
        elements = std::make_unique<Elements>(setup_.arrays[array], earlier,
                                              static_cast<u32>(setup_.shape.block.count()), setup_.sm_count);
    }
    return *elements;
}

void Recorder::accessed(const WarpPlace& warp, const WarpAccess& access) {
    const Array& array = setup_.arrays[access.array];
    ArrayState& state = arrays_[access.array];
    threads_.accessed(warp, access, array);
    if (access.outside != 0) state.outside.add(warp, access, array);
    if (access.misaligned != 0) state.misaligned.add(warp, access, array);
    if (access.operation == Operation::Write && access.line != 0 &&
        (state.store_line == 0 || access.line < state.store_line)) {
        state.store_line = access.line;
    }
    if (access.done == 0) return;
    if (array.space == MemorySpace::Global) elements(access.array).accessed(warp, access, orderings_[warp.slot]);
    if (array.space == MemorySpace::Shared && access.operation != Operation::Read) {
        shared_races_.written(warp, access, array, orderings_[warp.slot]);
    }
}

void Recorder::printed(const WarpPlace& warp, u32 lane, const std::string& text) {
    threads_.printed(warp, lane);
    output_.append(text, 0, most_output_bytes - output_.size());
}

void Recorder::failed(const Fault& fault) {
    const auto known = std::ranges::find(failures_, fault.kind, &Fault::kind);
    if (known == failures_.end()) {
        failures_.push_back(fault);
    } else if (fault.thread < known->thread) {
        *known = fault;
    }
}

void Recorder::warp_ends(const WarpPlace& warp, std::span<const u32> lines, std::span<const u32> lanes) {
    threads_.warp_ends(warp, lines, lanes);
}

LaunchSummary Recorder::finish(std::vector<Touched>& touched) {
    LaunchSummary summary;
    threads_.summarize(summary);
    summary.faults = failures_;
    shared_races_.report(setup_.arrays, summary.faults);
    for (u32 number = 0; number < arrays_.size(); ++number) {
        const Array& array = setup_.arrays[number];
        ArrayState& state = arrays_[number];
        state.outside.report(array, summary.faults);
        state.misaligned.report(array, summary.faults);
        if (array.buffer) {
            BufferSummary& buffer = summary.buffers.emplace_back();
            touched[number] = elements(number).finish(buffer);
            buffer.store_line = state.store_line;
            buffer.outside = state.outside.cells();
        }
        if (!state.elements) continue;
        state.elements->races().report(array, summary.faults);
        if (state.elements->passed_between_blocks()) summary.blocks_independent = false;
        if (state.elements->shared_by_blocks()) summary.blocks_disjoint = false;
    }
    std::ranges::stable_sort(summary.faults, [](const Fault& a, const Fault& b) {
        return std::tie(a.kind, a.space, a.array) < std::tie(b.kind, b.space, b.array);
    });
    return summary;
}

}  // namespace gridlens::check
