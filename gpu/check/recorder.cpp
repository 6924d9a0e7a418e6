#include "gpu/check/recorder.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

namespace gridlens::check {
namespace {

constexpr std::size_t most_listed_assertions = 4096;

auto sort_key(const Fault& fault) { return std::tie(fault.kind, fault.space, fault.array); }

}  // namespace

Recorder::Recorder(RecorderSetup setup, std::shared_ptr<ThreadCells> thread_cells)
    : setup_(std::move(setup)),
      settings_{static_cast<u32>(setup_.shape.block.count()), setup_.sm_count, setup_.shortcuts,
                setup_.shape.grid.count(), setup_.analysis},
      threads_(setup_.shape,
               thread_cells ? std::move(thread_cells)
                            : std::make_shared<ThreadCells>(setup_.shape, setup_.sm_count, setup_.keep_thread_cells),
               setup_.shortcuts),
      set_(setup_.arrays, sets_of(setup_.earlier)),
      handoffs_(settings_.block_threads),
      arrays_(setup_.arrays.size()) {}

void Recorder::block_begins(u32 slot) {
    if (slot >= orderings_.size()) orderings_.resize(slot + 1);
    set_.block_begins(slot);
    for (ArrayChecks* array : used_) array->block_begins(slot);
}

void Recorder::block_synced(u32 slot) {
    orderings_[slot].sync_block();
    for (ArrayChecks* array : used_) array->block_synced(slot);
}

void Recorder::grid_synced() {
    const u32 time = std::ranges::max_element(orderings_, {}, &BlockOrdering::now)->now() + 1;
    for (BlockOrdering& ordering : orderings_) ordering.sync_grid(time);
}

void Recorder::warp_begins(const WarpPlace& warp) {
    if (warp.warp == 0) orderings_[warp.slot].reset(warp.first_thread, settings_.block_threads, handoffs_);
    threads_.warp_begins(warp);
}

ArrayChecks& Recorder::begin_checks(u32 array) {
    std::unique_ptr<ArrayChecks>& checks = arrays_[array];
    const auto followed = setup_.followed.find(array);
    checks = std::make_unique<ArrayChecks>(
        setup_.arrays[array], array < setup_.earlier.size() ? setup_.earlier[array] : BufferUse{},
        followed == setup_.followed.end() ? Sharing::None : followed->second, settings_);
    return *used_.emplace_back(checks.get());
}

void Recorder::accessed(const WarpPlace& warp, const WarpAccess& access) {
    threads_.accessed(warp, access, setup_.arrays[access.array]);
    BlockOrdering& ordering = orderings_[warp.slot];
    if (access.strength != Strength::Plain) ordering.signal(warp, access, setup_.analysis);
    ArrayChecks& array = checks(access.array);
    array.accessed(warp, access, ordering);
    if (set_.accessed(warp.slot, access)) met_unset(warp);
    missed_sharing_ |= array.missed_sharing();
    if (warp.first_thread == 0 && alike_) watch_first_warp(warp, access);
}

void Recorder::record_row(const WarpPlace& warp, const RowAccess& row) {
    ArrayChecks* const array = arrays_[row.array].get();
    const BlockOrdering& ordering = orderings_[warp.slot];
    const bool is_watched = row.operation == Operation::Atomic  ? ordering.may_hand_on()
                            : row.operation == Operation::Write ? warp.first_thread == 0
                                                                : false;
    if (array == nullptr || is_watched || !array->record_row(warp, row, ordering)) return record_widened(warp, row);
    threads_.record_row(warp, row, setup_.arrays[row.array]);
    if (set_.record_row(warp.slot, row)) met_unset(warp);
    missed_sharing_ |= array->missed_sharing();
}

[[gnu::noinline]] void Recorder::record_widened(const WarpPlace& warp, const RowAccess& row) {
    accessed(warp, widened(row));
}

void Recorder::met_unset(const WarpPlace& warp) {
    if (blocks_with_unset_.empty() || blocks_with_unset_.back() != warp.block) blocks_with_unset_.push_back(warp.block);
}

void Recorder::watch_first_warp(const WarpPlace& warp, const WarpAccess& access) {
    if (access.operation != Operation::Write || setup_.arrays[access.array].space != MemorySpace::Global) return;
    alike_ = access.lanes() == warp.lanes;
    for (const u32 lane : EachLane(warp.lanes)) alike_ &= access.offsets[lane] == access.offsets[0];
    same_stores_ = alike_ ? same_stores_ + 1 : 0;
}

bool Recorder::races_alike() const {
    return same_stores_ != 0 && std::ranges::any_of(used_, &ArrayChecks::has_global_race);
}

FollowedArrays Recorder::to_follow() const {
    FollowedArrays followed = setup_.followed;
    for (u32 array = 0; array < arrays_.size(); ++array) {
        if (arrays_[array] && arrays_[array]->missed_sharing()) followed[array] = arrays_[array]->sharing();
    }
    return followed;
}

ElementCell Recorder::cell(u32 buffer, u64 index) {
    ElementCell cell = checks(buffer).elements().cell(index);
    cell.flags |= checks(buffer).marks(index);
    for (const Fault& fault : cell.touched() ? setup_.known_faults : std::span<const Fault>()) {
        if (fault.buffer == buffer && std::ranges::binary_search(fault.evidence.unset.indices, index))
            cell.flags |= ElementCell::read_unset;
    }
    return cell;
}

std::shared_ptr<const Store> Recorder::copy_cells(u32 buffer) {
    const std::shared_ptr<CellPages> cells = checks(buffer).elements().copy_cells();
    checks(buffer).mark(*cells);
    mark_unset(*cells, buffer, setup_.known_faults);
    return cells;
}

void Recorder::printed(const WarpPlace& warp, u32 lane, const std::string& text) {
    threads_.printed(warp, lane);
    printed_ = true;
    output_.append(text, 0, most_output_bytes - output_.size());
}

void Recorder::failed(const Fault& fault) {
    if (aborted_ && fault.kind == FindingKind::BarrierDivergence) return;
    aborted_ |= fault.kind == FindingKind::Assertion;
    const auto known = std::ranges::find(failures_, fault.kind, &Fault::kind);
    if (known == failures_.end()) return failures_.push_back(fault);

    const bool same_site = known->line == fault.line && known->detail == fault.detail;
    std::vector<u64> threads = same_site ? std::move(known->evidence.assertion.threads) : std::vector<u64>();
    const auto mildness = [](const Fault& any) { return std::tuple(any.idiom, any.tolerated, any.thread); };
    if (mildness(fault) < mildness(*known)) *known = fault;
    if (!same_site) return;
    for (const u64 thread : fault.evidence.assertion.threads) {
        if (threads.size() < most_listed_assertions) threads.push_back(thread);
    }
    known->evidence.assertion.threads = std::move(threads);
}

bool Recorder::can_be_absorbed(bool atomics_may_meet) const {
    return failures_.empty() && !printed_ && !missed_sharing_ && handoffs_.empty() &&
           std::ranges::all_of(used_,
                               [=](const ArrayChecks* array) { return array->can_be_absorbed(atomics_may_meet); });
}

bool Recorder::has_only_atomics(u32 array) const {
    // Which block is the first to meet an unset element depends on their order.
    const bool is_set =
        array >= setup_.earlier.size() || !setup_.earlier[array].set || setup_.earlier[array].set->full();
    return is_set && (!arrays_[array] || arrays_[array]->has_only_atomics());
}

std::unique_ptr<Recorder> Recorder::worker_recorder() {
    const std::scoped_lock lock(absorbing_);
    for (ArrayChecks* array : used_) array->settle();
    return std::make_unique<Recorder>(setup_, threads_.cells());
}

bool Recorder::absorb(Recorder& worker, const std::function<bool(u32)>& is_deferred) {
    std::vector<std::pair<u32, ArrayChecks*>> own;
    {
        const std::scoped_lock lock(absorbing_);
        threads_.absorb(worker.threads_);
        for (const u32 block : std::exchange(worker.blocks_with_unset_, {})) blocks_with_unset_.push_back(block);
        for (u32 array = 0; array < arrays_.size(); ++array) {
            if (worker.arrays_[array]) own.emplace_back(array, &checks(array));
        }
    }
    return std::ranges::all_of(own, [&](const auto& each) {
        return each.second->absorb(*worker.arrays_[each.first], is_deferred(each.first));
    });
}

void Recorder::absorb_set_bytes(Recorder& worker) {
    const std::scoped_lock lock(absorbing_);
    set_.absorb(worker.set_);
}

u64 Recorder::bytes_in_use() const {
    u64 bytes = 0;
    for (const ArrayChecks* array : used_) bytes += array->bytes_in_use();
    return bytes;
}

RecordedLaunch Recorder::so_far(u64 blocks) {
    const std::vector<BufferUse>& touched = setup_.earlier;
    RecordedLaunch result = {.threads = ThreadCells::so_far(threads_.cells(), blocks)};
    threads_.summarize(result.summary);
    result.summary.buffers.resize(touched.size());
    for (u32 number = 0; number < touched.size(); ++number) {
        const ElementRecorder* const elements = arrays_[number] ? &arrays_[number]->elements() : nullptr;
        result.elements.push_back(touched[number].cells);
        if (elements != nullptr) result.elements.back() = elements->copy_cells();
        result.summary.buffers[number].written = elements != nullptr ? elements->written() : 0;
    }
    return result;
}

RecordedLaunch Recorder::finish(std::vector<BufferUse>& touched) {
    RecordedLaunch result = {.threads = threads_.cells()};
    LaunchSummary& summary = result.summary;
    threads_.summarize(summary);
    summary.faults = failures_;
    summary.buffers.resize(touched.size());
    for (u32 number = 0; number < touched.size(); ++number) {
        BufferSummary& buffer = summary.buffers[number];
        buffer.untouched = setup_.arrays[number].elements() - touched[number].elements;
        buffer.first_untouched = arrays_[number] ? 0 : touched[number].first_untouched;
        result.elements.push_back(arrays_[number] ? arrays_[number]->finish(buffer, touched[number])
                                                  : touched[number].cells);
        touched[number].set = set_.result(number);
    }
    for (const std::unique_ptr<ArrayChecks>& array : arrays_) {
        if (array) array->report(summary);
    }
    for (Fault& fault : summary.faults) fault.evidence.same_stores = same_stores_;
    sort_faults(summary.faults);
    // A vector type's fields and its whole may both be misaligned in one array.
    const auto repeated = std::ranges::unique(summary.faults, [](const Fault& a, const Fault& b) {
        return a.kind == FindingKind::Misaligned && sort_key(a) == sort_key(b);
    });
    summary.faults.erase(repeated.begin(), repeated.end());
    const std::set<u32> blocks(blocks_with_unset_.begin(), blocks_with_unset_.end());
    summary.blocks_with_unset.assign(blocks.begin(), blocks.end());
    return result;
}

void sort_faults(std::vector<Fault>& faults) { std::ranges::stable_sort(faults, {}, sort_key); }

void mark_unset(CellPages& cells, std::size_t buffer, std::span<const Fault> faults) {
    for (const Fault& fault : faults) {
        if (fault.buffer != buffer) continue;
        for (const u32 index : fault.evidence.unset.indices) {
            if (ElementCell& cell = cells.at(index); cell.touched()) cell.flags |= ElementCell::read_unset;
        }
    }
}

}  // namespace gridlens::check
