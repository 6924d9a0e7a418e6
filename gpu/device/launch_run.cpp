#include "gpu/device/launch_run.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>

#include "gpu/base/text.h"

namespace gridlens::device {
namespace {

constexpr u64 most_cleared_bytes = 1024;
constexpr u64 most_stray_capacity = u64{1} << 28;

/// A launch's tables lie in one allocation, since each copy to or from the GPU costs more than its bytes do.
/// Each starts on a line of the cache.
template <class Item>
u64 table_bytes(const std::vector<Item>& items) {
    return ceil_div(items.size() * sizeof(Item), 128) * 128;
}

}  // namespace

LaunchRun::LaunchRun(const JobState& state, const Launch& launch, const Kernel* kernel, Canvas& canvas,
                     const Needs& needs)
    : state_(state), launch_(launch), kernel_(kernel), threads_(kernel != nullptr ? launch.shape.threads() : 0) {
    describe_arrays();
    if (kernel != nullptr) {
        const Survey& survey = kernel->survey;
        if (kernel->revisits) uncleared_ = ~*kernel->revisits;
        // One thread is slow on a GPU: these iterations take it ten seconds. The simulator judges a longer loop.
        constexpr u64 most_iterations = u64{1} << 22;
        plan_.loop_budget = std::min(state.job.loop_budget, most_iterations);
        plan_.loops = survey.loops;
        plan_.first_shared = survey.first_shared;
        plan_.local_count = survey.local_count;
        plan_.most_depth = survey.most_depth;
        plan_.recursion_bytes = recursion_bytes;
        plan_.line_words = survey.line_words;
        const u64 cleared_bytes = std::min(survey.thread_bytes - sizeof(Thread), most_cleared_bytes);
        plan_.cleared_words = survey.local_count == 0 ? survey.line_words : static_cast<u32>(cleared_bytes / 4);
        plan_.shared_words = static_cast<u32>(ceil_div(survey.static_shared_bytes + launch.shape.shared_bytes, 4));
    }
    make_tables(canvas, needs);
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

std::vector<u64> LaunchRun::open_pages(Canvas& canvas, std::vector<Array>& table) {
    const std::size_t buffers = state_.job.buffers.size();
    std::vector<u64> sizes = {threads_ * sizeof(ThreadCell)};
    for (u32 buffer = 0; buffer < buffers; ++buffer) sizes.push_back(elements(buffer) * sizeof(ElementCell));
    sheets_ = canvas.open(sizes);

    // Variables have cells too, for the checks, but no record keeps them.
    u64 variable_cells = 0;
    for (const u32 number : std::span(recorded_).subspan(buffers)) variable_cells += elements(number);
    u64 next_cell = hold(allocate_cleared(machine_, variable_cells * sizeof(ElementCell)));

    // The threads' cells need no clearing: every thread stores its own, even one that does not run.
    std::vector<u64> pages = sheets_->pages(0);
    for (const u32 number : recorded_) {
        table[number].pages = {pages.size() * sizeof(u64)};
        u64 left = elements(number) * sizeof(ElementCell);
        if (number < buffers) {
            for (const u64 page : sheets_->pages(number + 1)) {
                pages.push_back(page);
                if (!is_uncleared(number)) machine_.clear(page, std::min(left, canvas.page_bytes()));
                left -= std::min(left, canvas.page_bytes());
            }
            continue;
        }
        const u64 end = next_cell + left;
        for (; next_cell < end; next_cell = std::min(next_cell + canvas.page_bytes(), end)) pages.push_back(next_cell);
    }
    return pages;
}

void LaunchRun::make_tables(Canvas& canvas, const Needs& needs) {
    const std::size_t buffers = state_.job.buffers.size();
    std::vector<Array> table(arrays_.size());
    const std::vector<u64> pages = open_pages(canvas, table);
    plan_.row_words = static_cast<u32>(ceil_div(touch_word(recorded_.size()), 32) * 32);
    tallies_.resize(table.size());
    counts_.resize(u64{count_rows} * plan_.row_words);

    // What comes back is first.
    const u64 tallies_at = table_bytes(std::vector{totals_}), counts_at = tallies_at + table_bytes(tallies_);
    const u64 plan_at = counts_at + table_bytes(counts_), arrays_at = plan_at + table_bytes(std::vector{plan_});
    const u64 pages_at = arrays_at + table_bytes(table);
    std::vector<std::byte> image(pages_at + table_bytes(pages));
    const u64 start = hold(machine_.allocate(image.size()));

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
    u64 cleared_bytes = needs.stray_capacity * sizeof(Stray);
    for (const u32 number : recorded_) cleared_bytes += claim_bytes(number);
    plan_.strays = {hold(allocate_cleared(machine_, cleared_bytes))};
    u64 claims = plan_.strays.address + needs.stray_capacity * sizeof(Stray);
    for (std::size_t place = 0; place < recorded_.size(); ++place) {
        table[recorded_[place]].touches = touch_word(place);
        table[recorded_[place]].claims = {std::exchange(claims, claims + claim_bytes(recorded_[place]))};
    }
    for (const auto& [number, search] : needs.races) {
        Array& array = table[number];
        array.granule_shift = search.granule_shift;
        array.mixed = search.mixed;
        array.shadows = {hold(allocate_cleared(machine_, (array.bytes >> search.granule_shift) * sizeof(Shadow)))};
    }
    plan_address_ = {start + plan_at};
    plan_.totals = {start};
    plan_.tallies = {start + tallies_at};
    plan_.counts = {start + counts_at};
    plan_.arrays = {start + arrays_at};
    plan_.thread_pages = {start + pages_at};
    plan_.stray_capacity = needs.stray_capacity;
    plan_.page_shift = std::countr_zero(std::min(canvas.page_bytes() / sizeof(ElementCell), most_elements));
    plan_.array_count = static_cast<u32>(table.size());
    plan_.buffer_count = static_cast<u32>(buffers);
    plan_.finds_races = !needs.races.empty();

    const auto put = [&image](u64 at, const auto& items) {
        std::ranges::copy(std::as_bytes(std::span(items)), image.data() + at);
    };
    put(0, std::array{totals_});
    put(tallies_at, tallies_);
    put(plan_at, std::array{plan_});
    put(arrays_at, table);
    put(pages_at, pages);
    machine_.upload(start, image);
}

void LaunchRun::read_results() {
    const u64 start = plan_.totals.address;
    const std::vector<std::byte> image = download<std::byte>(machine_, start, plan_address_.address - start);
    std::memcpy(&totals_, image.data(), sizeof totals_);
    std::memcpy(tallies_.data(), &image[plan_.tallies.address - start], tallies_.size() * sizeof(Tally));
    std::copy_n(image.data() + (plan_.counts.address - start), counts_.size() * sizeof(u32),
                reinterpret_cast<std::byte*>(counts_.data()));
}

void LaunchRun::execute(const Control& control, const std::function<void(float)>& progress) {
    if (kernel_ != nullptr) {
        KernelCall call{launch_.entry, launch_.shape, {}, kernel_->survey.stack_bytes, true};
        call.shape.shared_bytes = plan_.shared_words * sizeof(u32);
        for (const Argument& argument : launch_.arguments) call.arguments.push_back(argument.bytes);
        const auto plan = std::as_bytes(std::span(&plan_address_, 1));
        call.arguments.emplace_back(plan.begin(), plan.end());
        machine_.launch(*kernel_->code, call);
        machine_.wait(control, plan_.totals.address + offsetof(Totals, alarm), [&] {
            machine_.peek(plan_.counts.address, std::as_writable_bytes(std::span(counts_)));
            progress(static_cast<float>(count_at(0)) / static_cast<float>(threads_));
        });
        read_results();
    }
    finish_counts(control);
    if (totals_.trouble == nothing) return;
    const bool too_deep = static_cast<Trouble>(totals_.trouble >> 32) == Trouble::TooDeep;
    throw Unsupported(fmt::format("Line {}: {}.", line_of(totals_.trouble),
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
        if (tally.several_writers == 0 || (tally.writes & Tally::plain_write) == 0) continue;
        // A granule is the most that no write and no element splits, and holds at most 32 bits.
        const auto shift = static_cast<u8>(std::countr_zero(tally.writes | arrays_[number].element_bytes | 4));
        Needs::RaceSearch& search = needs.races.try_emplace(number, shift).first->second;
        search.granule_shift = std::min(search.granule_shift, shift);
        search.mixed |= (tally.writes & Tally::atomic_write) != 0;
    }
    return needs != had;
}

}  // namespace gridlens::device
