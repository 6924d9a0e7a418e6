// What is known about a launch when the cause of one of its findings is sought. Each cause is a hypothesis that must
// fit the counts exactly; where none does, the cause is empty.
#pragma once

#include <set>
#include <span>

#include "gpu/ptx/dependence.h"
#include "gpu/ptx/sync_analysis.h"
#include "gpu/record/record.h"

namespace gridlens::findings {

struct Clues {
    const Job& job;
    const Launch& launch;
    const LaunchSummary& summary;
    std::span<const LaunchSummary> earlier;

    std::size_t launch_number() const { return earlier.size(); }
    const LaunchShape& shape() const { return launch.shape; }
    /// How many threads the launch has along an axis.
    u64 threads(int axis) const { return u64{shape().grid[axis]} * shape().block[axis]; }
    /// blockIdx * blockDim + threadIdx.
    i64 global_index(u64 thread, int axis) const;
    /// Whether this is the value of one of the kernel's integer arguments, or of a field of one.
    bool is_argument(u64 value) const;
    /// The sizes that the kernel is told: its integer arguments, and the constants that it compares an index with.
    /// Only the indices that have one of these inputs count.
    std::set<u64> told_sizes(u32 inputs) const;
    /// Whether an argument with this value is named as room rather than as a size: `pitch`, `lda`, `capacity`.
    bool is_room(u64 value) const;
    /// The width of a buffer's rows, from its shape or else from two arguments; 0 if that is not known.
    u64 row_width(const Buffer& buffer) const;
    /// The launch's fault of this kind in the same array; null if there is none.
    const Fault* fault(FindingKind kind, const Fault& same_array) const;
    /// What the addresses of a line's stores depend on, if that is known.
    std::optional<u32> inputs_of_stores(u32 line) const;
    const ptx::Dependence& dependence() const;
    /// Needs the job's program.
    const ptx::SyncAnalysis& sync_analysis() const { return ptx::sync_analysis_of(job.program, launch.entry); }
};

inline Clues clues_of(const Job& job, const Record& record, std::size_t launch) {
    return {job, job.launches.at(launch), record.launches[launch], std::span(record.launches).first(launch)};
}

}  // namespace gridlens::findings
