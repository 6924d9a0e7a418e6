#include "gpu/sim/replay/cursor.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/sim/replay/replay.h"

namespace gridlens::sim {

Cursor::Cursor(const Job& job, const Start& start, Order order, std::optional<u64> only_wave)
    : job_(job),
      shape_(job.launches[job.shown].shape),
      start_(start),
      order_(order),
      only_wave_(only_wave),
      queue_(shape_, order, blocks_before(order, only_wave.value_or(0), shape_.grid.count())),
      memory_(start.memory),
      plain_(job, job.launches[job.shown], memory_, fastest_detail()),
      watched_(job, job.launches[job.shown], memory_, Detail::Watched),
      ticker_(watched_),
      reached_(job.buffers.size()),
      time_{only_wave.value_or(0)} {
    if (only_wave) queue_.cut_at(blocks_before(order, *only_wave + 1, shape_.grid.count()));
}

bool Cursor::can_reach(Order order, Time time) const {
    return order == order_ && time >= time_ && only_wave_.value_or(time.wave) == time.wave;
}

void Cursor::start_wave(Machine& machine) {
    machine.start(queue_, blocks_before(order_, time_.wave + 1, shape_.grid.count()));
}

void Cursor::go_to_wave(u64 wave, Control& control) {
    for (const u64 first = time_.wave; time_.wave < wave; time_ = {time_.wave + 1}) {
        if (in_flight_) {
            while (ticker_.step(control)) continue;
            in_flight_ = false;
        } else if (!halted()) {
            start_wave(plain_);
            plain_.finish(control);
        }
        control.set_progress(static_cast<float>(time_.wave + 1 - first) / static_cast<float>(wave - first));
    }
}

bool Cursor::step(Control& control) {
    if (time_.tick == 0 && !halted()) {
        start_wave(watched_);
        in_flight_ = !watched_.blocks().empty();
    }
    if (in_flight_ ? !ticker_.step(control) : time_.tick != 0) return false;
    ++time_.tick;
    return true;
}

std::vector<Tick> Cursor::ticks(u64 wave, Control& control) {
    go_to_wave(wave, control);
    const u32 first_block = BlockQueue(shape_, order_, blocks_before(order_, wave, shape_.grid.count())).take();
    std::vector<Tick> ticks;
    while (step(control)) {
        if (ticks.size() == most_ticks) {
            throw Unsupported(fmt::format("These blocks take more than {} steps, which is the limit for stepping.",
                                          grouped(most_ticks)));
        }
        ticks.push_back(in_flight_ ? ticker_.tick() : Tick{.block = first_block, .ends_slice = true});
    }
    return ticks;
}

void Cursor::accessed(const WarpPlace& /*warp*/, const WarpAccess& access) {
    if (access.array >= reached_.size()) return;
    for (const u32 lane : EachLane(access.done)) {
        const IndexRange range =
            covered(access.offsets[lane], access.bytes, element_bytes(watched_.arrays()[access.array], access));
        for (i64 index = range.first; index <= range.last; ++index) {
            if (!recorder_->cell(access.array, index).touched())
                reached_[access.array].push_back(static_cast<u32>(index));
        }
    }
}

void Cursor::add_threads(Moment& moment) const {
    for (const Block& block : watched_.blocks()) {
        for (const Warp& warp : block.warps) {
            if (!warp.started) continue;
            std::array<ThreadCell, warp_size> cells;
            recorder_->threads().cells_of(warp.place, std::span(cells).first(std::popcount(warp.place.lanes)));
            for (const u32 lane : EachLane(warp.place.lanes))
                moment.threads[warp.place.first_thread + lane] = cells[lane];
            for (const u32 lane : EachLane(warp.live)) moment.unfinished.push_back(warp.place.first_thread + lane);
        }
    }
    std::ranges::sort(moment.unfinished);
}

void Cursor::add_cells(Moment& moment) {
    const Store& ended = *recorder_->threads().cells();
    const auto threads = std::make_shared<HostStore>(ended.bytes());
    ended.read(0, threads->writable<std::byte>());
    for (const auto& [thread, cell] : moment.threads) threads->writable<ThreadCell>()[thread] = cell;
    moment.cells = Cells{threads};
    for (u32 buffer = 0; buffer < job_.buffers.size(); ++buffer) {
        moment.cells->elements.push_back(recorder_->copy_cells(buffer));
        memory_.segments[buffer].complete();
        moment.cells->values.push_back(memory_.segments[buffer].snapshot());
        moment.outside[buffer] = recorder_->outside(buffer);
    }
}

void Cursor::add_patches(Moment& moment) {
    for (u32 buffer = 0; buffer < job_.buffers.size(); ++buffer) {
        std::map<i64, ElementPatch>& patches = moment.elements[buffer];
        const check::Touched& earlier = start_.touched[buffer];
        const u64 size = job_.buffers[buffer].type.bytes;
        std::ranges::sort(reached_[buffer]);
        for (const u32 index : reached_[buffer]) {
            if (index >= job_.buffers[buffer].elements()) break;  // the spare bytes
            ElementCell cell = recorder_->cell(buffer, index);
            if (earlier.elements != 0) cell.flags |= earlier.cells->cell<ElementCell>(index).flags;
            const std::byte* const value = memory_.segments[buffer].use(index * size, size, false) + index * size;
            patches.emplace_hint(patches.end(), index, ElementPatch{cell, {value, value + size}});
        }
        for (const OutsideCell& outside : recorder_->outside(buffer)) patches[outside.index] = {outside.cell};
    }
}

Moment Cursor::moment(Time time, Control& control) {
    if (!recorder_) {
        // Passing on the earlier launches' flags takes a pass over every cell, so patches get theirs one by one.
        std::vector<check::Touched> earlier = start_.touched;
        for (check::Touched& touched : earlier) touched.elements = only_wave_ ? 0 : touched.elements;
        recorder_.emplace(check::Setup{shape_, plain_.arrays(), std::move(earlier), modelled_sms, !only_wave_,
                                       start_.followed, true, start_.faults, &plain_.analysis()});
        plain_.listeners = {&*recorder_};
        watched_.listeners = {&*recorder_, &ticker_};
        if (only_wave_) watched_.listeners.insert(watched_.listeners.begin(), static_cast<Listener*>(this));
    }
    go_to_wave(time.wave, control);
    for (const u64 first = time_.tick; time_.tick < time.tick;) {
        if (!step(control))
            throw BadInput(fmt::format("The wave has {}, so there is no tick {}.", counted(time_.tick, "tick"),
                                       grouped(time.tick)));
        control.set_progress(static_cast<float>(time_.tick - first) / static_cast<float>(time.tick - first));
    }

    const std::size_t buffers = job_.buffers.size();
    Moment moment = {order_, time};
    moment.outside.resize(buffers);
    moment.elements.resize(buffers);
    moment.values_before.assign(start_.memory.begin(), start_.memory.begin() + static_cast<std::ptrdiff_t>(buffers));
    if (in_flight_) {
        add_threads(moment);
        moment.block = ticker_.block_state();
    }
    if (only_wave_) {
        add_patches(moment);
    } else {
        add_cells(moment);
    }
    return moment;
}

}  // namespace gridlens::sim
