#include "gpu/sim/parallel_blocks.h"

#include "gpu/base/task_pool.h"

namespace gridlens::sim {
namespace {

/// A worker hands its cells over before they outgrow the processor's cache.
constexpr u64 most_own_cell_bytes = u64{512} << 10;

}  // namespace

ParallelBlocks::ParallelBlocks(Executor& executor, const Launch& launch, check::Recorder& recorder, u64 first,
                               u32 threads, u64 chunk_ops)
    : executor_(executor),
      launch_(launch),
      recorder_(recorder),
      blocks_(launch.shape.grid.count()),
      chunk_ops_(chunk_ops),
      workers_(threads),
      next_(first),
      finished_(first) {
    for (Segment& segment : executor.memory().segments) segment.allocate();
    for (Worker& worker : workers_) worker.block_ops = std::max<u64>(executor.work() / first, 1);
}

bool ParallelBlocks::run_chunk(Worker& worker, Control& control) {
    // Chunks shrink towards the end, so that the workers finish together.
    const u64 left = blocks_ - std::min(next_.load(), blocks_);
    const u64 count = std::max<u64>(std::min(chunk_ops_ / worker.block_ops, left / (2 * workers_.size())), 1);
    const u64 first = next_.fetch_add(count), end = std::min(first + count, blocks_);
    if (first >= blocks_) return true;
    if (!worker.executor) {
        // The worker's own thread makes its recorder and executor, so that workers share no cache line.
        worker.recorder = recorder_.worker_recorder();
        worker.executor = std::make_unique<Executor>(executor_.job(), launch_, executor_.memory(), executor_.mode());
        worker.executor->listeners = {worker.recorder.get()};
        worker.executor->only_recorder = worker.recorder.get();
    }
    Executor& executor = *worker.executor;
    const u64 work_before = executor.work();
    for (auto block = static_cast<u32>(first); block < end; ++block) {
        executor.start(block);
        executor.finish(control);
        if (!worker.recorder->can_be_absorbed()) return false;
        const bool hands_over = block + 1 == end || worker.recorder->bytes_in_use() > most_own_cell_bytes;
        if (hands_over && !recorder_.absorb(*worker.recorder)) return false;
    }
    worker.block_ops = std::max<u64>((executor.work() - work_before) / (end - first), 1);
    finished_ += end - first;
    return true;
}

bool ParallelBlocks::run(Control& control, std::chrono::steady_clock::time_point pause_at) {
    Control attempt(&control);
    parallel_for(workers_.size(), static_cast<u32>(workers_.size()), [&](u64 index, u32 thread) {
        try {
            do {
                if (!run_chunk(workers_[index], attempt)) return attempt.cancel();
                if (thread == 0) control.set_progress(static_cast<float>(finished_) / static_cast<float>(blocks_));
            } while (next_ < blocks_ && std::chrono::steady_clock::now() < pause_at);
        } catch (const std::exception&) {
            // A run in rank order may never get to this error, or may meet another first.
            attempt.cancel();
        }
    });
    control.throw_if_cancelled();
    return !attempt.cancelled();
}

}  // namespace gridlens::sim
