// Which allocations a launch can reach, and by what name and type: those that its arguments and its module's
// variables point to, and those that they point to in turn.
#pragma once

#include "gpu/capture/server/modules.h"
#include "gpu/record/cell_store.h"

namespace gridlens::capture {

struct Reach {
    Job job;
    std::vector<Allocation*> allocations;  ///< beside the job's buffers
    std::vector<std::string> arguments;    ///< as a launch's text shows them

    /// The first pointer on the way that is to the program's own memory, and the first that is null.
    struct StrayPointer {
        std::string name;
        bool is_symbol = false;  ///< it is the host's address of a __device__ variable
    };
    std::optional<StrayPointer> host_pointer, null_pointer;
};

/// `job` has its program, and one launch with its arguments' bytes. What the host can write is fetched from `child`.
/// A freed allocation becomes a buffer of no elements. Buffers are flat, unless their allocation or their type says
/// otherwise.
Reach reach_of(Job job, const Module& module, const Modules& modules, Allocations& allocations, Child& child);

/// A launch that has run, as the checks of the program's memory read it.
struct FinishedLaunch : Reach {
    std::size_t number = 0;
    Record record;
    std::shared_ptr<const Job> kept;  ///< a copy of the job; null where launches are not kept

    const LaunchSummary& summary() const { return record.launches[0]; }

    /// Adds to `bytes` the buffer's elements whose cells pass `test`, and stops once it has `enough` bytes.
    template <class Test>
    void add_elements(ByteSet& bytes, std::size_t buffer, u64 enough, const Test& test) const {
        const u64 size = job.buffers[buffer].type.bytes, elements = job.buffers[buffer].elements();
        CellReader<ElementCell> cells(*record.cells.elements[buffer]);
        for (u64 first = 0; first < elements && bytes.count() < enough; ++first) {
            u64 end = first;
            while (end < elements && test(cells[end])) ++end;
            if (end != first) bytes.add(first * size, (end - first) * size);
            first = end;
        }
    }
};

}  // namespace gridlens::capture
