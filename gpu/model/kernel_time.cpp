// The constants come from tests/bench/calibrate.cu on an H200. They count an SM's cycles, and stand for every GPU.
#include "gpu/model/kernel_time.h"

#include <algorithm>
#include <cmath>

namespace gridlens::model {
namespace {

constexpr double cycles_between_blocks = 157;  ///< that start on one SM
constexpr double special_lanes = 16;
constexpr double memory_share = 0.89;  ///< of the published peak
/// Data stays in the L2 cache from one use to the next if it needs at most this share of it.
constexpr double cached_share = 0.55;

double as_double(u64 count) { return static_cast<double>(count); }

/// The chips for data centres work on doubles at half their rate for floats. Other chips have two lanes for them.
double double_lanes(const GpuModel& gpu) { return gpu.minor == 0 && gpu.major < 12 ? gpu.lanes / 2.0 : 2; }

/// The largest of several limits, and somewhat more where others come close to it: they never overlap perfectly.
double combined(std::initializer_list<double> limits) {
    double sum = 0;
    for (const double limit : limits) sum += limit * limit * limit * limit;
    return std::sqrt(std::sqrt(sum));
}

/// Files may hold any numbers, and those must not overflow what is made of them.
u64 whole_count(double count) { return static_cast<u64>(std::min(std::round(count), 0x1p60)); }

}  // namespace

KernelWork streaming_work(const LaunchShape& shape, u64 bytes) {
    constexpr u64 bytes_in_flight = 16;  // that a thread asks for before it waits
    const u64 threads = std::clamp<u64>(shape.block.count(), 1, most_block_threads);
    const u64 blocks = std::clamp<u64>(shape.grid.count(), 1, u64{1} << 32);
    const u64 cycles = ceil_div(bytes, blocks * threads * bytes_in_flight) * l2_latency;
    return {.blocks = blocks,
            .block = {.threads = static_cast<u32>(threads)},
            .l2_cycles = bytes / 32,
            .bytes_read = bytes,
            .block_cycles = cycles,
            .longest_block_cycles = cycles,
            .waiting_cycles = cycles};
}

KernelWork library_work(u64 operations, u64 bytes, bool doubles) {
    constexpr u32 threads = 256, block_bytes = 8192;
    const u64 blocks = std::clamp<u64>(bytes / block_bytes, 1, 1 << 20);
    KernelWork work = streaming_work({{static_cast<u32>(blocks)}, {threads}}, bytes);
    const u64 multiply_adds = operations / (u64{2} * warp_size);
    work.instructions = multiply_adds + multiply_adds / 3;
    work.doubles = doubles ? multiply_adds : 0;
    return work;
}

KernelWork with_blocks(KernelWork work, u64 blocks) {
    for (u64* sum : {&work.instructions, &work.special, &work.doubles, &work.l1_cycles, &work.l2_cycles,
                     &work.bytes_read, &work.bytes_written, &work.atomic_cycles})
        *sum = whole_count(as_double(*sum) * as_double(blocks) / as_double(work.blocks));
    work.blocks = blocks;
    return work;
}

KernelTime kernel_time(const KernelWork& work, const GpuModel& gpu) {
    const double blocks = as_double(work.blocks), sms = gpu.sms;
    const double room = sms * std::max(occupancy_of(gpu, work.block).blocks, 1U);
    const double on_busiest_sm = std::ceil(blocks / sms);

    // Each of an SM's units works beside the others.
    const double units = std::max({as_double(work.instructions) * warp_size / gpu.lanes,
                                   as_double(work.special) * warp_size / special_lanes,
                                   as_double(work.doubles) * warp_size / double_lanes(gpu)});
    const double computing = units / blocks * on_busiest_sm, l1 = as_double(work.l1_cycles) / blocks * on_busiest_sm;
    const double starting = (on_busiest_sm - 1) * cycles_between_blocks;

    const double held = as_double(std::max(work.bytes_read, work.bytes_written)),
                 moved = as_double(work.bytes_read) + as_double(work.bytes_written);
    // What is written is mostly what is read, or else as much again. The mean of the two is taken.
    const double needed = (held + moved) / 2 / as_double(std::max<u64>(gpu.l2_bytes, 1));
    const double missed = std::clamp((needed - cached_share) / (1 - cached_share), 0.0, 1.0);
    const double memory = moved * missed / (gpu.memory_bytes_per_second * memory_share) * gpu.clock_hertz;
    const double traffic = std::max(as_double(work.l2_cycles) / sms, memory);

    const double longer = missed * (double{memory_latency} / l2_latency - 1) * as_double(work.waiting_cycles);
    const double waiting = std::max((as_double(work.block_cycles) + longer) * std::max(blocks / room, 1.0),
                                    as_double(work.longest_block_cycles) + longer);

    const double cycles = combined({computing, l1, starting, traffic, waiting, as_double(work.atomic_cycles)});
    constexpr double longest = 1e13;  // a sum of many such times still fits in 64 bits
    return {std::min(cycles / gpu.clock_hertz * 1e9, longest),
            std::min(std::max(blocks / room, std::max(units / sms, traffic) / std::max(cycles, 1.0)), 1.0)};
}

}  // namespace gridlens::model
