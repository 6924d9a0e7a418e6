// The kernels that run around the user's: they fill buffers before it, and finish and count its cells after it.
// Each is launched with whole warps, and strides over its work.
#include "gpu/device/kernels/common.h"

namespace gridlens::device {
namespace {

__device__ u32 first_item() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ u32 stride() { return gridDim.x * blockDim.x; }

/// All 32 lanes call it.
__device__ void add_up(u32& total, u32 count) {
    for (int distance = 16; distance != 0; distance /= 2) count += __shfl_xor_sync(whole_warp, count, distance);
    if (threadIdx.x % warp_size == 0 && count != 0) atomicAdd(&total, count);
}

/// From the inverted rank that a FaultEntry keeps to a cell's 1 + rank.
__device__ u32 settled(u32 inverted) { return inverted == 0 ? 0 : ~inverted + 1; }

__device__ u32 sm_of(const LaunchPlan& plan, const ElementCell& cell) {
    return cell_at(plan, plan.thread_pages, cell.owner()).sm;
}

__device__ ElementCell settle(const LaunchPlan& plan, ElementCell cell, u32 block_size) {
    cell.flags &= ~other_values_flag;
    // The hooks compare writers with writers, and readers with readers.
    if (cell.writer != 0 && cell.reader != 0 && (cell.writer - 1) / block_size != (cell.reader - 1) / block_size) {
        cell.flags |= ElementCell::several_blocks;
    }
    // The first thread to come left its own SM, which is the owner's unless there were others.
    const bool several = (cell.flags & (ElementCell::several_writers | ElementCell::several_readers)) != 0;
    if (several || (cell.writer != cell.reader && cell.writer != 0 && cell.reader != 0)) cell.sm = sm_of(plan, cell);
    return cell;
}

/// With constants for arguments, fill_bits() shrinks to the one case.
template <Fill fill, ScalarKind kind>
__device__ void fill_words(const FillTask& task) {
    const Pointer<u32> words = {task.values.address};
#pragma unroll 4
    for (u32 element = first_item(); element < task.elements; element += stride())
        words[element] = static_cast<u32>(fill_bits(fill, kind, 4, task.buffer, element, 0));
}

template <ScalarKind kind>
__device__ void fill_words(const FillTask& task) {
    if (task.fill == Fill::Ones) fill_words<Fill::Ones, kind>(task);
    if (task.fill == Fill::Index) fill_words<Fill::Index, kind>(task);
    if (task.fill == Fill::Random) fill_words<Fill::Random, kind>(task);
}

}  // namespace

extern "C" __global__ void gridlens_fill(FillTask task) {
    if (task.element_bytes == 4 && task.scalar_count == 1 && task.scalars[0].bytes == 4) {
        const ScalarKind kind = task.scalars[0].kind;
        if (kind == ScalarKind::Float) return fill_words<ScalarKind::Float>(task);
        if (kind == ScalarKind::Signed || kind == ScalarKind::Unsigned) return fill_words<ScalarKind::Signed>(task);
    }
#pragma unroll 1
    for (u32 number = 0; number < task.scalar_count; ++number) {
        const FillTask::Scalar scalar = task.scalars[number];
        for (u32 element = first_item(); element < task.elements; element += stride()) {
            const u64 bits = fill_bits(task.fill, scalar.kind, scalar.bytes, task.buffer, element, number);
            const u64 at = u64{element} * task.element_bytes + scalar.offset;
            if (scalar.bytes == 4 && at % 4 == 0) {
                reinterpret_cast<u32&>(task.values[at]) = static_cast<u32>(bits);
                continue;
            }
#pragma unroll 1
            for (u32 byte = 0; byte < min(scalar.bytes, 8U); ++byte) {
                task.values[at + byte] = static_cast<u8>(bits >> byte * 8);
            }
        }
    }
}

/// Turns one array's cells into their final form, and counts them.
extern "C" __global__ void gridlens_settle(SettleTask task) {
    const LaunchPlan& plan = task.plan[0];
    const Array array = plan.arrays[task.array];
    Tally sum;
    for (u32 index = first_item(); index < task.elements; index += stride()) {
        ElementCell& stored = cell_at(plan, array.pages, index);
        const bool rubbish = array.uncleared && (array.claims[index / 32] >> index % 32 & 1) == 0;
        const ElementCell raw = rubbish ? ElementCell{} : load_cell(stored);
        ElementCell cell = settle(plan, raw, task.block_size);
        const bool written = cell.writer != 0, read = cell.reader != 0;
        const u32 earlier = task.history.address != 0 ? task.history[index] : 0;
        if (task.history.address != 0) {
            task.history[index] = static_cast<u8>(earlier | (written ? ElementCell::written_earlier : 0) |
                                                  (read ? ElementCell::read_earlier : 0));
        }
        cell.flags |= earlier;
        if (rubbish || cell.flags != raw.flags || cell.sm != raw.sm) store_cell(stored, cell);
        if (!cell.touched() && earlier == 0) {
            ++sum.untouched;
            sum.first_untouched = min(sum.first_untouched, index);
            continue;
        }
        const bool shared = (cell.flags & ElementCell::several_blocks) != 0;
        const bool raced = (cell.flags & ElementCell::raced) != 0;
        sum.written += written;
        sum.read += read;
        sum.several_writers += (cell.flags & ElementCell::several_writers) != 0;
        sum.shared_by_blocks += shared;
        sum.written_and_shared += shared && written;
        sum.raced += raced;
        sum.raced_with_other_values += raced && (raw.flags & other_values_flag) != 0;
    }
    Tally& tally = plan.tallies[task.array];
    lower_to(tally.first_untouched, sum.first_untouched);
    add_up(tally.untouched, sum.untouched);
    add_up(tally.written, sum.written);
    add_up(tally.read, sum.read);
    add_up(tally.several_writers, sum.several_writers);
    add_up(tally.shared_by_blocks, sum.shared_by_blocks);
    add_up(tally.written_and_shared, sum.written_and_shared);
    add_up(tally.raced, sum.raced);
    add_up(tally.raced_with_other_values, sum.raced_with_other_values);
}

/// Each warp here counts warps of the user's launch, a lane for a lane.
extern "C" __global__ void gridlens_count(CountTask task) {
    const LaunchPlan& plan = task.plan[0];
    const u32 lane = threadIdx.x % warp_size;
    const u32 warps_per_block = (task.block_size + warp_size - 1) / warp_size;
    Totals sum;
    const u32 first = task.first_block * warps_per_block + first_item() / warp_size;
    for (u32 warp = first; warp < task.blocks * warps_per_block; warp += stride() / warp_size) {
        const u32 in_block = warp % warps_per_block * warp_size + lane;
        const bool exists = in_block < task.block_size;
        const u32 rank = warp / warps_per_block * task.block_size + in_block;
        const ThreadState state =
            exists ? load_cell(cell_at(plan, plan.thread_pages, rank)).state() : ThreadState::Other;
        sum.masked += state == ThreadState::Masked;
        sum.out_of_bounds += state == ThreadState::OutOfBounds;
        sum.not_run += state == ThreadState::NotRun;
        const u32 masked = __ballot_sync(whole_warp, state == ThreadState::Masked);
        const u32 threads = __ballot_sync(whole_warp, exists);
        sum.fully_masked_warps += lane == 0 && masked == threads;
        sum.partly_masked_warps += lane == 0 && masked != threads && masked != 0;
    }
    Totals& totals = plan.totals[0];
    add_up(totals.masked, sum.masked);
    add_up(totals.out_of_bounds, sum.out_of_bounds);
    add_up(totals.not_run, sum.not_run);
    add_up(totals.partly_masked_warps, sum.partly_masked_warps);
    add_up(totals.fully_masked_warps, sum.fully_masked_warps);
}

/// Packs the hash table's entries into a list, with their ranks as an OutsideCell has them.
extern "C" __global__ void gridlens_list(ListTask task) {
    const LaunchPlan& plan = task.plan[0];
    for (u32 at = first_item(); at < plan.fault_capacity; at += stride()) {
        FaultEntry entry = plan.fault_entries[at];
        if (entry.key == 0) continue;
        entry.writer = settled(entry.writer);
        entry.reader = settled(entry.reader);
        entry.sm = sm_of(plan, {entry.writer, entry.reader});
        task.list[atomicAdd(&plan.totals->faults_listed, 1)] = entry;
    }
}

}  // namespace gridlens::device
