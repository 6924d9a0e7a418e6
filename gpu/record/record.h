// What running a job leaves behind. Both engines fill it by the same rules; lines are lines of the user's source.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpu/record/cells.h"
#include "gpu/record/fault.h"
#include "gpu/record/job.h"
#include "gpu/record/store.h"

namespace gridlens {

enum class Engine : u8 { Simulator, GpuInterop, GpuHostCopy };

/// Output past this many bytes is dropped.
inline constexpr std::size_t most_output_bytes = std::size_t{1} << 20;

/// An index outside a buffer that some thread aimed at. Only `writer`, `reader` and `sm` are set in its cell.
struct OutsideCell {
    i64 index = 0;
    ElementCell cell;
    bool operator==(const OutsideCell&) const = default;
};

/// Counts of elements, in bounds.
struct BufferSummary {
    u64 written = 0, read = 0;  ///< by this launch
    u64 several_writers = 0;
    u64 untouched = 0;        ///< neither read nor written by this launch or an earlier one
    u64 first_untouched = 0;  ///< the lowest such index; 0 if there is none
    u32 store_line = 0;  ///< the lowest line on which this launch wrote the buffer, in bounds or not, without an atomic
    std::vector<OutsideCell> outside;  ///< by index
    bool operator==(const BufferSummary&) const = default;
};

/// Lanes that pad a block's last warp are not threads: they mask nothing.
struct ThreadCounts {
    u64 launched = 0, masked = 0, out_of_bounds = 0;
    u64 not_run = 0;  ///< never started, because the launch was stopped
    u64 warps = 0, partly_masked_warps = 0, fully_masked_warps = 0;

    u64 working() const { return launched - masked - not_run; }
    bool operator==(const ThreadCounts&) const = default;
};

/// Values that the first block of a reduction loaded and passed between its threads, and that reached no result.
struct LostValues {
    std::string array;
    u64 lost = 0, loaded = 0;  ///< elements
    u64 index = 0;             ///< the lowest that was lost
    u32 line = 0;              ///< on which that element was loaded
    std::string left_in;       ///< the element of shared memory at which its value stopped; may be empty
    bool operator==(const LostValues&) const = default;
};

struct LaunchSummary {
    std::optional<Refusal> refusal;  ///< if set, nothing ran; `buffers` is still filled in
    ThreadCounts threads;
    std::map<u32, u64> line_threads;  ///< by line: how many different threads ran code on it. No entry is 0.
    std::vector<BufferSummary> buffers;
    std::vector<Fault> faults;  ///< sorted by kind, space and array
    /// No block touched global memory that another block wrote, so any order of blocks gives this result.
    bool blocks_independent = true;
    /// No element was touched by two blocks at all.
    bool blocks_disjoint = true;

    // Only the simulator fills these in.
    std::vector<u32> blocks_with_unset;  ///< the ranks of the blocks that loaded or shuffled an unset value, rising
    std::optional<LostValues> lost_values;
    u32 blocks_together = 1;  ///< how many ran at once; more than 1 if blocks waited for later ones
    bool operator==(const LaunchSummary&) const = default;
};

/// The cells of one launch, and the buffers' values after it.
struct Cells {
    std::shared_ptr<const Store> threads;                ///< ThreadCells; none in a refused launch, but never null
    std::vector<std::shared_ptr<const Store>> elements;  ///< ElementCells, for each buffer
    std::vector<std::shared_ptr<const Store>> values;    ///< for each buffer

    // Only the simulator keeps these.
    std::vector<std::shared_ptr<const ByteSet>> set;      ///< for each buffer, the bytes that are set; null if all are
    std::vector<std::shared_ptr<const Store>> variables;  ///< the values of the module's variables
    /// The stored unset values of each buffer, and then of each of the module's variables; null where there are none.
    std::vector<std::shared_ptr<const UnsetValues>> unset;
};

struct Record {
    Engine engine = Engine::Simulator;
    std::string device;       ///< the GPU's name; empty for the simulator
    u32 sm_count = 0;         ///< the simulator's is a model, in which blocks go to the SMs in rotation
    bool all_checked = true;  ///< false if the faults that only the simulator finds were not looked for
    std::vector<LaunchSummary> launches;
    Cells cells;         ///< of Job::shown
    std::string output;  ///< what the kernels printed, where the engine keeps it
    /// For each launch, the ElementCells of each buffer; empty for a launch that left no buffer partly untouched. Only
    /// the simulator keeps them.
    std::vector<std::vector<std::shared_ptr<const Store>>> partial_cells;
};

}  // namespace gridlens
