#include "gpu/sim/replay/moment_builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"

namespace gridlens::sim {
namespace {

check::RecorderSetup replay_setup(const Executor& executor, const ReplayStart& start, std::span<const Fault> faults,
                                  bool derives) {
    check::RecorderSetup setup = {.shape = executor.shape(),
                                  .arrays = executor.arrays(),
                                  .earlier = start.touched,
                                  .sm_count = modelled_sms,
                                  .keep_thread_cells = !derives,
                                  .known_faults = faults,
                                  .analysis = &executor.analysis()};
    // Passing on the earlier launches' flags takes a pass over every cell, so patches get theirs one by one.
    for (check::BufferUse& use : setup.earlier) use.elements = derives ? 0 : use.elements;
    for (const Fault& fault : faults) {
        if (fault.kind == FindingKind::ReadWriteRace && fault.buffer)
            setup.followed[static_cast<u32>(*fault.buffer)] = check::Sharing::AcrossBlocks;
    }
    return setup;
}

}  // namespace

MomentBuilder::MomentBuilder(const Job& job, const ReplayStart& start, std::span<const Fault> faults, Order order,
                             std::optional<u64> only_wave)
    : job_(job),
      start_(start),
      order_(order),
      derives_(only_wave.has_value()),
      stepper_(job, start.memory, order, only_wave),
      recorder_(replay_setup(stepper_.by_wave, start, faults, derives_)),
      reached_(job.buffers.size()) {
    stepper_.by_wave.listeners = {&recorder_};
    std::vector<Listener*>& listeners = stepper_.by_tick.listeners = {&recorder_, &stepper_.lines};
    if (derives_) listeners.insert(listeners.begin(), static_cast<Listener*>(this));
}

void MomentBuilder::accessed(const WarpPlace& /*warp*/, const WarpAccess& access) {
    if (access.array >= reached_.size()) return;
    for (const u32 lane : EachLane(access.done)) {
        const IndexRange range =
            covered(access.offsets[lane], access.bytes, element_bytes(stepper_.by_tick.arrays()[access.array], access));
        for (i64 index = range.first; index <= range.last; ++index) {
            if (!recorder_.cell(access.array, index).touched())
                reached_[access.array].push_back(static_cast<u32>(index));
        }
    }
}

void MomentBuilder::add_threads(Moment& moment) const {
    for (const Block& block : stepper_.by_tick.blocks()) {
        for (const Warp& warp : block.warps) {
            if (!warp.started) continue;
            for (const u32 lane : EachLane(warp.place.lanes))
                moment.threads[warp.place.first_thread + lane] = recorder_.threads().cell_of(warp.place, lane);
            for (const u32 lane : EachLane(warp.live)) moment.unfinished.push_back(warp.place.first_thread + lane);
        }
    }
    std::ranges::sort(moment.unfinished);
}

void MomentBuilder::add_cells(Moment& moment) {
    const Store& ended = *recorder_.threads().cells();
    const auto threads = std::make_shared<HostStore>(ended.bytes());
    ended.read(0, threads->writable<std::byte>());
    for (const auto& [thread, cell] : moment.threads) threads->writable<ThreadCell>()[thread] = cell;
    moment.cells = Cells{threads};
    for (u32 buffer = 0; buffer < job_.buffers.size(); ++buffer) {
        moment.cells->elements.push_back(recorder_.copy_cells(buffer));
        stepper_.memory.segments[buffer].complete();
        moment.cells->values.push_back(stepper_.memory.segments[buffer].snapshot());
        moment.outside[buffer] = recorder_.outside(buffer);
    }
}

void MomentBuilder::add_patches(Moment& moment) {
    for (u32 buffer = 0; buffer < job_.buffers.size(); ++buffer) {
        std::map<i64, ElementPatch>& patches = moment.elements[buffer];
        const check::BufferUse& earlier = start_.touched[buffer];
        const u64 size = job_.buffers[buffer].type.bytes;
        std::ranges::sort(reached_[buffer]);
        for (const u32 index : reached_[buffer]) {
            if (index >= job_.buffers[buffer].elements()) break;  // the spare bytes
            ElementCell cell = recorder_.cell(buffer, index);
            if (earlier.elements != 0) cell.flags |= earlier.cells->cell<ElementCell>(index).flags;
            const std::byte* const value =
                stepper_.memory.segments[buffer].use(index * size, size, false) + index * size;
            patches.emplace_hint(patches.end(), index, ElementPatch{cell, {value, value + size}});
        }
        for (const OutsideCell& outside : recorder_.outside(buffer)) patches[outside.index] = {outside.cell};
    }
}

Moment MomentBuilder::moment(Time time, Control& control) {
    stepper_.go_to_wave(time.wave, control);
    for (const u64 first = stepper_.time().tick; stepper_.time().tick < time.tick;) {
        if (!stepper_.step(control))
            throw BadInput(fmt::format("The wave has {}, so there is no tick {}.",
                                       counted(stepper_.time().tick, "tick"), grouped(time.tick)));
        control.set_progress(fraction_of(stepper_.time().tick - first, time.tick - first));
    }

    const std::size_t buffers = job_.buffers.size();
    Moment moment = {order_, time};
    moment.outside.resize(buffers);
    moment.elements.resize(buffers);
    moment.values_before.assign(start_.memory.begin(), start_.memory.begin() + static_cast<std::ptrdiff_t>(buffers));
    if (stepper_.in_flight()) {
        add_threads(moment);
        moment.block = stepper_.lines.block_state(recorder_.set_memory());
    }
    if (derives_) {
        add_patches(moment);
    } else {
        add_cells(moment);
    }
    return moment;
}

}  // namespace gridlens::sim
