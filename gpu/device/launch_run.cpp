#include "gpu/device/launch_run.h"

#include <fmt/format.h>

#include <bit>
#include <cstddef>

#include "gpu/core/text.h"

namespace gridlens::device {
namespace {

constexpr u64 most_cleared_bytes = 1024;
constexpr u64 most_stray_capacity = u64{1} << 28;

}  // namespace

LaunchRun::LaunchRun(const JobState& state, const Launch& launch, const Kernel* kernel, Canvas& canvas,
                     const Needs& needs)
    : state_(state), launch_(launch), kernel_(kernel), threads_(kernel != nullptr ? launch.shape.threads() : 0) {
    describe_arrays();
    make_tables(canvas, needs);
    if (kernel != nullptr) {
        const Survey& survey = kernel->survey;
        plan_.line_counts = {hold(allocate_cleared(machine_, u64{line_copies} * survey.line_words * 32 * sizeof(u32)))};
        plan_.loop_budget = state.job.loop_budget;
        plan_.first_shared = survey.first_shared;
        plan_.local_count = survey.local_count;
        plan_.most_depth = survey.most_depth;
        plan_.recursion_bytes = recursion_bytes;
        plan_.line_words = survey.line_words;
        plan_.cleared_words = static_cast<u32>(std::min(survey.thread_bytes - sizeof(Thread), most_cleared_bytes) / 4);
        plan_.shared_words = static_cast<u32>(ceil_div(survey.static_shared_bytes + launch.shape.shared_bytes, 4));
    }
    plan_address_ = {hold(upload(machine_, std::vector{plan_}))};
}

u64 LaunchRun::hold(Memory memory) { return held_.emplace_back(std::move(memory)).address; }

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
    for (const ArrayInfo& array : kernel_->survey.arrays) {
        arrays_.push_back(array);
        if (array.dynamic) arrays_.back().bytes = launch_.shape.shared_bytes;
    }
}

void LaunchRun::make_tables(Canvas& canvas, const Needs& needs) {
    const std::size_t buffers = state_.job.buffers.size();
    std::vector<u64> sizes = {threads_ * sizeof(ThreadCell)};
    for (u32 buffer = 0; buffer < buffers; ++buffer) sizes.push_back(elements(buffer) * sizeof(ElementCell));
    sheets_ = canvas.open(sizes);

    // Variables have cells too, for the checks, but no record keeps them.
    u64 variable_cells = 0;
    for (const u32 number : std::span(recorded_).subspan(buffers)) variable_cells += elements(number);
    u64 next_cell = hold(allocate_cleared(machine_, variable_cells * sizeof(ElementCell)));

    std::vector<u64> pages = sheets_->pages(0);
    std::vector<Array> table(arrays_.size());
    for (const u32 number : recorded_) {
        table[number].pages = {pages.size() * sizeof(u64)};
        if (number < buffers) {
            std::ranges::copy(sheets_->pages(number + 1), std::back_inserter(pages));
            continue;
        }
        const u64 end = next_cell + elements(number) * sizeof(ElementCell);
        for (; next_cell < end; next_cell = std::min(next_cell + canvas.page_bytes(), end)) pages.push_back(next_cell);
    }
    plan_.thread_pages = {hold(upload(machine_, pages))};

    for (u32 number = 0; number < table.size(); ++number) {
        const ArrayInfo& info = arrays_[number];
        Array& array = table[number];
        const bool is_static = info.space == MemorySpace::Global || info.space == MemorySpace::Constant;
        array.address = number < buffers ? state_.values[number].address
                                         : info.offset + (is_static ? state_.static_values.address : 0);
        array.bytes = info.bytes;
        array.element_bytes = info.element_bytes;
        array.space = info.space;
        array.pages.address += plan_.thread_pages.address;
    }
    for (const auto& [number, search] : needs.races) {
        Array& array = table[number];
        array.granule_shift = search.granule_shift;
        array.mixed = search.mixed;
        array.shadows = {hold(allocate_cleared(machine_, (array.bytes >> search.granule_shift) * sizeof(Shadow)))};
    }
    tallies_.resize(table.size());
    plan_.arrays = {hold(upload(machine_, table))};
    plan_.tallies = {hold(upload(machine_, tallies_))};
    plan_.totals = {hold(upload(machine_, std::vector{totals_}))};
    plan_.strays = {hold(allocate_cleared(machine_, needs.stray_capacity * sizeof(Stray)))};
    plan_.stray_capacity = needs.stray_capacity;
    plan_.page_shift = std::countr_zero(std::min(canvas.page_bytes() / sizeof(ElementCell), most_elements));
    plan_.array_count = static_cast<u32>(table.size());
    plan_.buffer_count = static_cast<u32>(buffers);
    plan_.finds_races = !needs.races.empty();
}

void LaunchRun::execute(const Control& control) {
    const u32 block_size = kernel_ != nullptr ? static_cast<u32>(launch_.shape.block.count()) : 1;
    if (kernel_ != nullptr) {
        KernelCall call{launch_.entry, launch_.shape, {}, kernel_->survey.stack_bytes, true};
        call.shape.shared_bytes = plan_.shared_words * sizeof(u32);
        for (const Argument& argument : launch_.arguments) call.arguments.push_back(argument.bytes);
        const auto plan = std::as_bytes(std::span(&plan_address_, 1));
        call.arguments.emplace_back(plan.begin(), plan.end());
        machine_.launch(*kernel_->code, call);
        run_task(machine_, state_.summary, "gridlens_count", threads_,
                 CountTask{plan_address_, static_cast<u32>(launch_.shape.grid.count()), block_size});
    }
    for (const u32 number : recorded_) {
        const u64 history = number < state_.histories.size() ? state_.histories[number].address : 0;
        run_task(machine_, state_.summary, "gridlens_settle", elements(number),
                 SettleTask{plan_address_, {history}, number, static_cast<u32>(elements(number)), block_size});
    }
    machine_.wait(control, plan_.totals.address + offsetof(Totals, alarm));
    totals_ = download<Totals>(machine_, plan_.totals.address, 1).front();
    tallies_ = download<Tally>(machine_, plan_.tallies.address, tallies_.size());
    if (totals_.trouble == nothing) return;
    const bool too_deep = static_cast<Trouble>(totals_.trouble >> 32) == Trouble::TooDeep;
    throw Unsupported(fmt::format("Line {}: {}.", line_of(totals_.trouble),
                                  too_deep ? "the recursion is endless, or deeper than the GPU engine has stack for"
                                           : "an atomic is aimed at local memory, which a GPU does not allow"));
}

bool LaunchRun::raise(Needs& needs) const {
    const Needs had = needs;
    if (totals_.strays_dropped != 0) {
        const u64 now = needs.stray_capacity;
        if (now == most_stray_capacity) {
            throw Unsupported(fmt::format("The kernel aims at more than {} different places out of bounds.",
                                          grouped(totals_.strays)));
        }
        // Many of the dropped accesses may share an index, so one step does not trust their number too far.
        const u64 enough = std::bit_ceil(2 * (u64{totals_.strays} + totals_.strays_dropped));
        needs.stray_capacity = static_cast<u32>(std::min(std::clamp(enough, 2 * now, 256 * now), most_stray_capacity));
    }
    for (const u32 number : recorded_) {
        const Tally& tally = tallies_[number];
        if (tally.several_writers == 0 || tally.plain_writes == 0) continue;
        // A granule is the most that no write and no element splits, and holds at most 32 bits.
        const auto shift = static_cast<u8>(std::countr_zero(tally.write_sizes | arrays_[number].element_bytes | 4));
        Needs::RaceSearch& search = needs.races.try_emplace(number, shift).first->second;
        search.granule_shift = std::min(search.granule_shift, shift);
        search.mixed |= (tally.write_sizes & Tally::atomic_write) != 0;
    }
    return needs != had;
}

}  // namespace gridlens::device
