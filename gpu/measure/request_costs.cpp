// The numbers come from tests/bench/calibrate.cu on an H200.
#include "gpu/measure/request_costs.h"

#include <algorithm>
#include <utility>

#include "gpu/model/kernel_time.h"
#include "gpu/model/warp_schedule.h"

namespace gridlens::measure {
namespace {

using model::cache_line_bytes, model::near_latency, model::sector_bytes;

/// Memory moves two sectors at a time.
constexpr u64 memory_unit_bytes = u64{2} * sector_bytes;
/// The L2 cache takes a cycle for each sector, and these for each cache line.
constexpr double loaded_line_cycles = 0.6, stored_line_cycles = 2.4;

/// The atomics on this many neighbouring bytes queue for one unit of the L2 cache.
constexpr u64 atomic_queue_bytes = 512;
constexpr double sector_atomic_cycles = 1.2, integer_atomic_cycles = 1.45, float_atomic_cycles = 3.5;
/// In shared memory, an atomic on a float is a loop around a compare-and-swap.
constexpr u32 swap_loop_cycles = 3, swap_loop_latency = 96;

bool is_on_floats(const ptx::Instruction& atomic) { return atomic.has_any({"f16", "f16x2", "f32", "f64"}); }

/// ptxas makes one wide load of the loads of neighbouring words. That saves wavefronts if the lanes share few words.
bool joins_wide_load(const model::Request& request) {
    constexpr u64 widest = 16, most_words = 8;
    const auto place = static_cast<u64>(request.site.instruction->operands.back().value) % widest;
    if (place == 0 || request.site.operation != Operation::Read) return false;
    for (const u32 lane : EachLane(request.lanes)) {
        if (request.addresses[lane] % widest != place) return false;
    }
    return model::distinct_addresses(request).size() <= most_words;
}

RequestLoad shared_load_of(model::Request request) {
    const ptx::Instruction& instruction = *request.site.instruction;
    if (joins_wide_load(request)) return {.latency = near_latency};
    const bool atomic = request.site.operation == Operation::Atomic;
    // The hardware counts the lanes that add 1 to the same integer, and adds once.
    const ptx::Operand& value = instruction.operands.back();
    if (atomic && instruction.has("add") && value.kind == ptx::Operand::Kind::Integer && value.value == 1)
        request.site.operation = Operation::Write;
    const auto passes = static_cast<u32>(cost_of(request).units);
    if (atomic && is_on_floats(instruction))
        return {.l1_cycles = passes * swap_loop_cycles, .latency = passes * swap_loop_latency};
    return {.l1_cycles = passes, .latency = near_latency + 2 * (passes - 1)};
}

}  // namespace

void RequestCosts::block_begins(double weight) {
    ++block_;
    weight_ = weight;
}

RequestLoad RequestCosts::add(const model::Request& request, u32 warp, bool uniform_address) {
    if (request.site.space == MemorySpace::Shared) return shared_load_of(request);
    // ptxas sums a warp's integers first, if it knows that they go to one address.
    if (request.site.space == MemorySpace::Global)
        return add_global(request, warp, uniform_address && !is_on_floats(*request.site.instruction));
    const auto replays = static_cast<u32>(cost_of(request).units - 1);
    return {.l1_cycles = 2 * replays, .latency = model::arithmetic_latency + 2 * replays};
}

RequestCosts::UnitUse& RequestCosts::touch(u64 address, bool reads, bool writes) {
    const u64 unit = address / memory_unit_bytes;
    UnitUse& use = units_[static_cast<std::size_t>((unit * 0x9e37'79b9'7f4a'7c15 >> 40) % units_.size())];
    if (use.unit != unit || use.block != block_) use = {unit, block_};
    const u32 array = model::array_in(address);
    if (array >= arrays_.size()) arrays_.resize(array + 1);
    for (const bool written : {false, true}) {
        if (!(written ? writes : reads) || std::exchange(use.used[written], true)) continue;
        ArrayUse& all = arrays_[array][written];
        all = {all.units + weight_, std::min(all.lowest, unit), std::max(all.highest, unit)};
    }
    return use;
}

RequestLoad RequestCosts::add_global(const model::Request& request, u32 warp, bool merged) {
    std::array<u64, warp_size> room;
    std::size_t count = 0;
    for (const u32 lane : EachLane(request.lanes)) room[count++] = request.addresses[lane];
    std::span<u64> addresses = std::span(room).first(count);
    if (!std::ranges::is_sorted(addresses)) std::ranges::sort(addresses);
    if (merged && addresses.front() == addresses.back()) addresses = addresses.first(1);

    const Operation operation = request.site.operation;
    const bool reads = operation != Operation::Write, writes = operation != Operation::Read;
    const bool cached = !writes && !request.site.instruction->has_any({"volatile", "relaxed", "acquire", "cg", "cv"});
    RequestLoad load;
    u64 sector = ~u64{0}, line = sector, passed_line = sector;
    for (const u64 address : addresses) {
        if (std::exchange(sector, address / sector_bytes) == address / sector_bytes) continue;
        if (std::exchange(line, address / cache_line_bytes) != address / cache_line_bytes) ++load.l1_cycles;
        u32& warps = touch(address, reads, writes).warps[sector % 2];
        // A block's warps run at about the same time, so each of them waits for what the first has asked for.
        load.far |= !cached || !has_lane(warps, warp);
        if (!cached || warps == 0) {
            load.l2_cycles += 1;
            if (std::exchange(passed_line, line) != line)
                load.l2_cycles += writes ? stored_line_cycles : loaded_line_cycles;
        }
        if (cached) warps |= 1U << warp;
    }
    load.latency = (load.far ? model::l2_latency : near_latency) + 2 * (load.l1_cycles - 1);
    if (operation == Operation::Atomic)
        queue_atomics(addresses, is_on_floats(*request.site.instruction) ? float_atomic_cycles : integer_atomic_cycles);
    return load;
}

/// The addresses rise. A sector takes one pass for each lane at its most wanted address.
void RequestCosts::queue_atomics(std::span<const u64> addresses, double cycles_each) {
    for (std::size_t at = 0; at < addresses.size();) {
        const u64 place = addresses[at] / atomic_queue_bytes;
        u32 all_passes = 0, most_passes = 0, passes = 0, lanes = 0;
        for (const std::size_t first = at; at < addresses.size() && addresses[at] / atomic_queue_bytes == place; ++at) {
            if (at != first && addresses[at] / sector_bytes != addresses[at - 1] / sector_bytes) passes = 0;
            lanes = at != first && addresses[at] == addresses[at - 1] ? lanes + 1 : 1;
            if (lanes > passes) ++all_passes;
            passes = std::max(passes, lanes);
            most_passes = std::max(most_passes, passes);
        }
        const double cycles = std::max(all_passes * sector_atomic_cycles, most_passes * cycles_each);
        AtomicQueue& queue = queues_[place];
        queue = {queue.cycles + cycles, queue.weighted + cycles * weight_, block_,
                 queue.is_shared || (queue.block != 0 && queue.block != block_)};
    }
}

double RequestCosts::bytes(bool written, double warp_factor, std::span<const Array> arrays) const {
    // Blocks may share what they use. Together they stay between the first block's addresses and the last one's.
    const bool has_both_ends = block_ > 1 || weight_ * warp_factor == 1;
    double sum = 0;
    for (std::size_t array = 0; array < arrays_.size(); ++array) {
        const ArrayUse& use = arrays_[array][written];
        if (use.units == 0) continue;
        const u64 most = has_both_ends ? (use.highest - use.lowest + 1) * memory_unit_bytes : arrays[array].bytes;
        sum += std::min(use.units * warp_factor * memory_unit_bytes, static_cast<double>(most));
    }
    return sum;
}

double RequestCosts::atomic_cycles() const {
    double most = 0;
    for (const auto& [place, queue] : queues_)
        most = std::max(most, queue.is_shared || block_ == 1 ? queue.weighted : queue.cycles);
    return most;
}

}  // namespace gridlens::measure
