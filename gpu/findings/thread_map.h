// How a launch's threads map onto the elements that they write, where that is one to one and regular.
#pragma once

#include <optional>
#include <vector>

#include "gpu/record/cell_store.h"
#include "gpu/record/used_elements.h"

namespace gridlens::findings {

/// One direction in the array, along which the threads of one of the launch's axes stand side by side. A *place* along
/// the direction is a column, a row or a slice. Places count from the end at which thread 0 stands.
struct MapAxis {
    int launch_axis = 0;
    u64 step = 1;                     ///< elements from one place to the next
    u64 extent = 0;                   ///< elements in one whole row, slice or array
    u64 tile = 1;                     ///< places from one block to the next
    i64 origin = 0;                   ///< the place of thread 0
    i64 reach = 0;                    ///< one past the place of the last thread
    i64 first = 0, end = 0;           ///< the places that were seen written lie between these
    bool last_thread_writes = false;  ///< some block's last thread along this axis writes

    i64 places() const { return static_cast<i64>(extent / step); }
};

struct ThreadMap {
    std::vector<MapAxis> axes;  ///< the one with the shortest step comes first
    LaunchShape shape;          ///< the launch's; flattened to one dimension if the kernel numbers its threads so
    bool dense = false;         ///< every thread between `first` and `end` writes
};

/// The elements that a launch wrote, as far as samples of its cells show them.
class WrittenElements {
public:
    /// The launch wrote at least one of these cells.
    WrittenElements(const Store& cells, const BufferSummary& summary);

    u64 count() const { return count_; }
    u64 first() const { return first_; }
    u64 end() const { return end_; }
    bool is_one_run() const { return end_ - first_ == count_; }
    /// How many elements are written without a gap from the first one on; and how many of those by its thread.
    u64 first_run() const { return first_run_; }
    u64 share() const { return share_; }

    /// Fits element = offset + steps x (threadIdx, blockIdx) to some hundreds of samples. There is no map unless it
    /// fits them all exactly.
    std::optional<ThreadMap> thread_map(const LaunchShape& shape) const;

private:
    /// A thread, and the first of the neighbouring elements that it wrote.
    struct Sample {
        u64 thread = 0, element = 0;
    };

    void add_sample(CellReader<ElementCell>& cells, std::span<const ElementRun> runs, u64 from);
    std::optional<ThreadMap> fitted(const LaunchShape& shape) const;

    u64 size_, count_, first_ = 0, end_ = 0, first_run_ = 0, share_ = 0;
    std::vector<Sample> samples_;
};

}  // namespace gridlens::findings
