#include "gpu/device/launch_run.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <tuple>

#include "gpu/base/text.h"

namespace gridlens::device {
namespace {

constexpr u64 most_cleared_bytes = 1024;
constexpr u64 most_fault_capacity = u64{1} << 28;

/// A launch's tables lie in one allocation, since each copy to or from the GPU costs more than its bytes do.
/// Each starts on a line of the cache.
template <class Item>
u64 table_bytes(const std::vector<Item>& items) {
    return ceil_div(items.size() * sizeof(Item), 128) * 128;
}

constexpr u64 low_bits(u64 value, u32 count) { return value & ((u64{1} << count) - 1); }

}  // namespace

LaunchRun::LaunchRun(const JobState& state, const Launch& launch, const Kernel* kernel, CellStorage& storage,
                     const LaunchNeeds& needs)
    : state_(state), launch_(launch), kernel_(kernel), threads_(kernel != nullptr ? launch.shape.threads() : 0) {
    describe_arrays();
    if (kernel != nullptr) {
        const KernelAnalysis& analysis = kernel->analysis;
        if (kernel->revisits) uncleared_ = ~*kernel->revisits;
        // One thread is slow on a GPU: these iterations take it ten seconds. The simulator judges a longer loop.
        constexpr u64 most_iterations = u64{1} << 22;
        plan_.loop_budget = std::min(state.job.loop_budget, most_iterations);
        plan_.loops = analysis.loops;
        plan_.first_shared = analysis.first_shared;
        plan_.local_count = analysis.local_count;
        plan_.most_depth = analysis.most_depth;
        plan_.recursion_bytes = recursion_bytes;
        plan_.line_words = analysis.line_words;
        const u64 cleared_bytes = std::min(analysis.thread_bytes - sizeof(Thread), most_cleared_bytes);
        plan_.cleared_words = analysis.local_count == 0 ? analysis.line_words : static_cast<u32>(cleared_bytes / 4);
        place_arrays();
        plan_.shared_words = static_cast<u32>(ceil_div(analysis.static_shared_bytes + launch.shape.shared_bytes, 4));
    }
    make_tables(storage, needs);
}

u64 LaunchRun::hold(Memory memory) { return held_.emplace_back(std::move(memory)).address; }

void LaunchRun::place_arrays() {
    const Job& job = state_.job;
    std::vector<Placement> placements = job.placements;
    for (Placement& placement : placements) {
        if (placement.array < job.buffers.size()) continue;
        const ptx::Variable& variable = job.program->module.variables[placement.array - job.buffers.size()];
        placement.array = state_.statics.numbers.at(variable.name);
    }
    plan_.placement_count = static_cast<u32>(placements.size());
    if (!placements.empty()) plan_.placements = {hold(upload(backend_, placements))};
}

void LaunchRun::describe_arrays() {
    for (const Buffer& buffer : state_.job.buffers) {
        recorded_.push_back(static_cast<u32>(arrays_.size()));
        arrays_.push_back({buffer.name, MemorySpace::Global, buffer.bytes(), std::max(buffer.type.bytes, 1U)});
    }
    arrays_.resize(most_buffers);
    if (kernel_ == nullptr) return;
    for (const ArrayInfo& array : state_.statics.arrays) {
        if (array.space == MemorySpace::Global) recorded_.push_back(static_cast<u32>(arrays_.size()));
        arrays_.push_back(array);
    }
    for (const ArrayInfo& array : kernel_->analysis.arrays) {
        arrays_.push_back(array);
        if (array.dynamic) arrays_.back().bytes = launch_.shape.shared_bytes;
    }
}

std::vector<u64> LaunchRun::open_pages(CellStorage& storage, std::vector<Array>& table) {
    const std::size_t buffers = state_.job.buffers.size();
    std::vector<u64> sizes = {threads_ * sizeof(ThreadCell)};
    for (u32 buffer = 0; buffer < buffers; ++buffer) sizes.push_back(elements(buffer) * sizeof(ElementCell));
    cell_arrays_ = storage.open(sizes);

    // Variables have cells too, for the checks, but no record keeps them.
    u64 variable_cells = 0;
    for (const u32 number : std::span(recorded_).subspan(buffers)) variable_cells += elements(number);
    u64 next_cell = hold(allocate_cleared(backend_, variable_cells * sizeof(ElementCell)));

    // The threads' cells need no clearing: every thread stores its own, even one that does not run.
    std::vector<u64> pages = cell_arrays_->pages(0);
    for (const u32 number : recorded_) {
        table[number].pages = {pages.size() * sizeof(u64)};
        u64 left = elements(number) * sizeof(ElementCell);
        if (number < buffers) {
            for (const u64 page : cell_arrays_->pages(number + 1)) {
                pages.push_back(page);
                if (!is_uncleared(number)) backend_.clear(page, std::min(left, storage.page_bytes()));
                left -= std::min(left, storage.page_bytes());
            }
            continue;
        }
        const u64 end = next_cell + left;
        for (; next_cell < end; next_cell = std::min(next_cell + storage.page_bytes(), end)) pages.push_back(next_cell);
    }
    return pages;
}

void LaunchRun::make_tables(CellStorage& storage, const LaunchNeeds& needs) {
    const std::size_t buffers = state_.job.buffers.size();
    std::vector<Array> table(arrays_.size());
    const std::vector<u64> pages = open_pages(storage, table);
    plan_.row_words = static_cast<u32>(ceil_div(touch_word(recorded_.size()), 32) * 32);
    tallies_.resize(table.size());
    counts_.resize(u64{count_rows} * plan_.row_words);

    // What comes back is first.
    const u64 tallies_at = table_bytes(std::vector{totals_}), counts_at = tallies_at + table_bytes(tallies_);
    const u64 plan_at = counts_at + table_bytes(counts_), arrays_at = plan_at + table_bytes(std::vector{plan_});
    const u64 pages_at = arrays_at + table_bytes(table);
    std::vector<std::byte> image(pages_at + table_bytes(pages));
    const u64 start = hold(backend_.allocate(image.size()));

    for (u32 number = 0; number < table.size(); ++number) {
        const ArrayInfo& info = arrays_[number];
        Array& array = table[number];
        const bool is_static = info.space == MemorySpace::Global || info.space == MemorySpace::Constant;
        array.address = number < buffers ? state_.values[number].address
                                         : info.offset + (is_static ? state_.static_values.address : 0);
        array.bytes = info.bytes;
        array.element_bytes = info.element_bytes;
        array.space = info.space;
        array.uncleared = is_uncleared(number);
        array.pages.address += start + pages_at;
    }
    const auto claim_bytes = [this](u32 number) { return ceil_div(elements(number), 32) * sizeof(u32); };
    u64 cleared_bytes = needs.fault_capacity * sizeof(FaultEntry);
    for (const u32 number : recorded_) cleared_bytes += claim_bytes(number);
    plan_.fault_entries = {hold(allocate_cleared(backend_, cleared_bytes))};
    u64 claims = plan_.fault_entries.address + needs.fault_capacity * sizeof(FaultEntry);
    plan_.claims = {claims};
    for (std::size_t place = 0; place < recorded_.size(); ++place) {
        table[recorded_[place]].touches = touch_word(place);
        table[recorded_[place]].claims = {std::exchange(claims, claims + claim_bytes(recorded_[place]))};
    }
    for (const auto& [number, search] : needs.races) {
        Array& array = table[number];
        array.granule_shift = search.granule_shift;
        array.mixed = search.mixed;
        array.shadows = {hold(allocate_cleared(backend_, (array.bytes >> search.granule_shift) * sizeof(Shadow)))};
    }
    plan_address_ = {start + plan_at};
    plan_.totals = {start};
    plan_.tallies = {start + tallies_at};
    plan_.counts = {start + counts_at};
    plan_.arrays = {start + arrays_at};
    plan_.thread_pages = {start + pages_at};
    plan_.fault_capacity = needs.fault_capacity;
    plan_.page_shift = std::countr_zero(std::min(storage.page_bytes() / sizeof(ElementCell), most_elements));
    plan_.array_count = static_cast<u32>(table.size());
    plan_.buffer_count = static_cast<u32>(buffers);
    plan_.finds_races = !needs.races.empty();
    plan_.is_brief = !plan_.loops && !plan_.finds_races && plan_.shared_words == 0 && threads_ <= u64{1} << 25;
    for (u32 number = 0; number < buffers; ++number) plan_.single_visits[number] = single_visits(table[number]);

    const auto put = [&image](u64 at, const auto& items) {
        std::ranges::copy(std::as_bytes(std::span(items)), image.data() + at);
    };
    put(0, std::array{totals_});
    put(tallies_at, tallies_);
    put(plan_at, std::array{plan_});
    put(arrays_at, table);
    put(pages_at, pages);
    backend_.upload(start, image);
}

SingleVisits LaunchRun::single_visits(const Array& array) const {
    const u64 count = array.bytes / array.element_bytes;
    const u64 first_claim = (array.claims.address - plan_.claims.address) * 8;
    if (!array.uncleared || array.shadows.address != 0 || first_claim + count >= u64{1} << 31) return {};
    return {.values = {array.address},
            .pages = array.pages,
            .elements = static_cast<u32>(count),
            .element_bytes = array.element_bytes,
            .first_claim = static_cast<u32>(first_claim),
            .touches = array.touches};
}

void LaunchRun::read_results() {
    const u64 start = plan_.totals.address;
    const std::vector<std::byte> image = download<std::byte>(backend_, start, plan_address_.address - start);
    std::memcpy(&totals_, image.data(), sizeof totals_);
    std::memcpy(tallies_.data(), &image[plan_.tallies.address - start], tallies_.size() * sizeof(Tally));
    std::copy_n(image.data() + (plan_.counts.address - start), counts_.size() * sizeof(u32),
                reinterpret_cast<std::byte*>(counts_.data()));
}

void LaunchRun::execute(const Control& control, const std::function<void(float)>& progress) {
    if (kernel_ != nullptr) {
        KernelCall call{launch_.entry, launch_.shape, {}, kernel_->analysis.stack_bytes, true};
        call.shape.shared_bytes = plan_.shared_words * sizeof(u32);
        for (const Argument& argument : launch_.arguments) call.arguments.push_back(argument.bytes);
        const auto plan = std::as_bytes(std::span(&plan_address_, 1));
        call.arguments.emplace_back(plan.begin(), plan.end());
        backend_.launch(*kernel_->code, call);
        backend_.wait(control, plan_.totals.address + offsetof(Totals, alarm), [&] {
            backend_.peek(plan_.counts.address, std::as_writable_bytes(std::span(counts_)));
            progress(static_cast<float>(count_at(0)) / static_cast<float>(threads_));
        });
        read_results();
    }
    finish_counts(control);
    if (totals_.aborted == nothing) return;
    const bool too_deep = static_cast<AbortReason>(totals_.aborted >> 32) == AbortReason::TooDeep;
    throw Unsupported(fmt::format("Line {}: {}.", line_of(totals_.aborted),
                                  too_deep ? "the recursion is endless, or deeper than the GPU engine has stack for"
                                           : "an atomic is aimed at local memory, which a GPU does not allow"));
}

bool LaunchRun::learn(Kernel& kernel) const {
    std::bitset<most_buffers> revisited;
    for (u32 buffer = 0; buffer < state_.job.buffers.size(); ++buffer)
        revisited[buffer] = tallies_[buffer].revisited != 0;
    kernel.revisits = kernel.revisits.value_or(0) | revisited;
    return (revisited & uncleared_).none();
}

bool LaunchRun::raise(LaunchNeeds& needs) const {
    const LaunchNeeds had = needs;
    if (totals_.faults_dropped != 0) {
        const u64 now = needs.fault_capacity;
        if (now == most_fault_capacity) {
            throw Unsupported(fmt::format("The kernel aims at more than {} different places out of bounds.",
                                          grouped(totals_.fault_entries)));
        }
        // Many of the dropped accesses may share an index, so one step does not trust their number too far.
        const u64 enough = std::bit_ceil(2 * (u64{totals_.fault_entries} + totals_.faults_dropped));
        needs.fault_capacity = static_cast<u32>(std::min(std::clamp(enough, 2 * now, 256 * now), most_fault_capacity));
    }
    for (const u32 number : recorded_) {
        const Tally& tally = tallies_[number];
        if (tally.several_writers == 0 || (tally.writes & Tally::plain_write) == 0) continue;
        // A granule is the most that no write and no element splits, and holds at most 32 bits.
        const auto shift = static_cast<u8>(std::countr_zero(tally.writes | arrays_[number].element_bytes | 4));
        LaunchNeeds::RaceSearch& search = needs.races.try_emplace(number, shift).first->second;
        search.granule_shift = std::min(search.granule_shift, shift);
        search.mixed |= (tally.writes & Tally::atomic_write) != 0;
    }
    return needs != had;
}

u32 LaunchRun::line_of(u64 slot) const { return kernel_->analysis.lines.at(low_bits(slot, slot_bits)); }

u32 LaunchRun::count_at(u64 word) const {
    u32 sum = 0;
    for (u64 row = 0; row < count_rows; ++row) sum += counts_[row * plan_.row_words + word];
    return sum;
}

std::optional<Tally> LaunchRun::quick_tally(std::size_t recorded) const {
    const u32 number = recorded_[recorded];
    const auto touches = [&](Touch kind) { return count_at(touch_word(recorded) + static_cast<u32>(kind)); };
    Tally tally = tallies_[number];
    const u32 touched = touches(Touch::FirstRead) + touches(Touch::FirstWrite);
    const bool has_history = number < state_.histories.size() && state_.histories[number].address != 0;
    // In a partly touched array, only the cells can say which element is the first untouched one.
    const bool all_or_none = touched == elements(number) || (touched == 0 && !is_uncleared(number));
    if (tally.contested != 0 || has_history || !all_or_none) return std::nullopt;
    tally.written = touches(Touch::FirstWrite) + touches(Touch::WriteAfterRead);
    tally.read = touches(Touch::FirstRead) + touches(Touch::ReadAfterWrite);
    tally.untouched = static_cast<u32>(elements(number)) - touched;
    tally.first_untouched = 0;
    return tally;
}

void LaunchRun::finish_counts(const Control& control) {
    const u32 block_size = kernel_ != nullptr ? static_cast<u32>(launch_.shape.block.count()) : 1;
    bool queued = totals_.first_unusual != Totals().first_unusual;
    if (queued) {
        run_task(backend_, state_.summary, "gridlens_count", threads_ - totals_.first_unusual,
                 CountTask{plan_address_, totals_.first_unusual / block_size,
                           static_cast<u32>(launch_.shape.grid.count()), block_size});
    }
    std::vector<std::optional<Tally>> quick;
    for (const u32 number : recorded_) {
        if (quick.emplace_back(quick_tally(quick.size()))) continue;
        const u64 history = number < state_.histories.size() ? state_.histories[number].address : 0;
        run_task(backend_, state_.summary, "gridlens_settle", elements(number),
                 SettleTask{plan_address_, {history}, number, static_cast<u32>(elements(number)), block_size});
        queued = true;
    }
    if (queued) {
        backend_.wait(control, plan_.totals.address + offsetof(Totals, alarm));
        read_results();
    }
    for (std::size_t place = 0; place < recorded_.size(); ++place) {
        if (quick[place]) tallies_[recorded_[place]] = *quick[place];
    }
}

Fault LaunchRun::fault_in(FindingKind kind, u32 array) const {
    Fault fault{.kind = kind};
    if (array == no_array) return fault;
    fault.space = arrays_[array].space;
    if (fault.space == MemorySpace::Local) return fault;
    fault.array = arrays_[array].name;
    fault.array_elements = arrays_[array].bytes / arrays_[array].element_bytes;
    if (array < state_.job.buffers.size()) fault.buffer = array;
    return fault;
}

Fault LaunchRun::race_in(u32 array) const {
    const Tally& tally = tallies_[array];
    Fault fault = fault_in(FindingKind::WriteRace, array);
    fault.elements = tally.raced;
    fault.values_differ = tally.raced_with_other_values != 0;
    fault.index = static_cast<i64>(tally.racers[0] >> rank_bits);
    fault.thread = low_bits(tally.racers[0], rank_bits);
    fault.other_thread = low_bits(tally.racers[1], rank_bits);
    fault.operation = static_cast<Operation>(low_bits(tally.race_site, 2));
    fault.line = line_of(tally.race_site >> 2);
    return fault;
}

/// The string literal that is array number `array`.
std::string LaunchRun::text_in(u32 array) const {
    if (array < most_buffers || array >= kernel_->analysis.first_shared) return {};
    const auto* text = reinterpret_cast<const char*>(state_.statics.image.data() + arrays_[array].offset);
    return {text, std::find(text, text + arrays_[array].bytes, '\0')};
}

void LaunchRun::report_faults(LaunchSummary& summary) {
    const u64 list = hold(backend_.allocate(totals_.fault_entries * sizeof(FaultEntry)));
    run_task(backend_, state_.summary, "gridlens_list", plan_.fault_capacity, ListTask{plan_address_, {list}});
    std::vector<FaultEntry> entries = download<FaultEntry>(backend_, list, totals_.fault_entries);
    // With its sign bit flipped, an index sorts as a signed number.
    std::ranges::sort(entries, {},
                      [](const FaultEntry& entry) { return entry.key ^ u64{1} << (FaultEntry::index_bits - 1); });

    std::optional<Fault> assertion;
    for (std::size_t place = 0; place < entries.size(); ++place) {
        const FaultEntry& entry = entries[place];
        const bool outside = entry.cause() == FaultCause::OutOfBounds;
        const ElementCell cell = {entry.writer, entry.reader, 0, entry.sm};
        if (outside && entry.array() < summary.buffers.size())
            summary.buffers[entry.array()].outside.push_back({entry.index(), cell});
        if (place != 0 && entry.key >> FaultEntry::index_bits == entries[place - 1].key >> FaultEntry::index_bits) {
            ++summary.faults.back().elements;
            continue;
        }
        const u64 thread = ~entry.example >> 32;
        const u32 line = line_of(~entry.example >> 2);
        if (entry.cause() == FaultCause::Assertion) {
            if (assertion && assertion->thread < thread) continue;
            assertion = {
                .kind = FindingKind::Assertion, .detail = text_in(entry.array()), .thread = thread, .line = line};
            continue;
        }
        if (entry.cause() == FaultCause::DivisionByZero) {
            summary.faults.push_back(
                {.kind = FindingKind::DivisionByZero, .thread = thread, .line = line, .tolerated = true});
            continue;
        }
        Fault fault = fault_in(outside ? FindingKind::OutOfBounds : FindingKind::Misaligned, entry.array());
        fault.elements = 1;
        fault.index = entry.index();
        fault.thread = thread;
        fault.operation = static_cast<Operation>(low_bits(~entry.example, 2));
        fault.line = line;
        summary.faults.push_back(std::move(fault));
    }
    if (assertion) summary.faults.push_back(*assertion);
}

LaunchSummary LaunchRun::summary() {
    LaunchSummary summary;
    for (const u32 number : recorded_) {
        const Tally& tally = tallies_[number];
        summary.blocks_independent &= tally.written_and_shared == 0;
        summary.blocks_disjoint &= tally.shared_by_blocks == 0;
        if (tally.raced != 0) summary.faults.push_back(race_in(number));
        if (number >= state_.job.buffers.size()) continue;
        summary.buffers.push_back({tally.written, tally.read, tally.several_writers, tally.untouched,
                                   tally.untouched != 0 ? tally.first_untouched : 0,
                                   tally.store_slot != Tally().store_slot ? line_of(tally.store_slot) : 0});
    }
    if (kernel_ == nullptr) return summary;

    summary.threads = {threads_,
                       totals_.masked,
                       totals_.out_of_bounds,
                       totals_.not_run,
                       launch_.shape.grid.count() * launch_.shape.warps_per_block(),
                       totals_.partly_masked_warps,
                       totals_.fully_masked_warps};
    for (u64 slot = 1; slot < kernel_->analysis.lines.size(); ++slot) {
        if (const u32 threads = count_at(slot); threads != 0) summary.line_threads[line_of(slot)] = threads;
    }
    if (totals_.fault_entries != 0) report_faults(summary);
    if (totals_.stalled != nothing) {
        summary.faults.push_back(
            {.kind = FindingKind::NoProgress, .thread = totals_.stalled >> 32, .line = line_of(totals_.stalled)});
    }
    std::ranges::stable_sort(summary.faults, {},
                             [](const Fault& fault) { return std::tie(fault.kind, fault.space, fault.array); });
    return summary;
}

}  // namespace gridlens::device
