// What running a job leaves behind. Both engines fill it by the same rules; lines are lines of the user's source.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpu/record/cells.h"
#include "gpu/record/idiom.h"
#include "gpu/record/job.h"
#include "gpu/record/store.h"

namespace gridlens {

enum class Engine : u8 { Simulator, GpuInterop, GpuHostCopy };

enum class MemorySpace : u8 { Global, Shared, Local, Constant };

enum class Operation : u8 { Read, Write, Atomic };

/// What can be wrong. Engines report all but the first two, which follow from the summaries, and ApiError, which
/// concerns a whole program. Capture files hold these numbers, so a new kind goes last.
enum class FindingKind : u8 {
    InvalidLaunch,
    Unwritten,
    OutOfBounds,
    WriteRace,
    Misaligned,
    Assertion,
    NoProgress,
    ReadWriteRace,
    BarrierDivergence,
    UninitializedRead,
    ApiError,
    DivisionByZero,
    StreamRace,
    StackOverflow,
    InvalidAtomic,
    SharedOverlap
};

/// A failed assert(), with what CUDA prints for it.
struct AssertSite {
    std::string file, function;
    u32 line = 0;
    std::vector<u64> threads;  ///< the first 4,096 that failed it
    bool operator==(const AssertSite&) const = default;
};

/// What the simulator saw around a fault, from which its cause may follow. The GPU engine leaves it empty.
struct Evidence {
    // Of a race's second thread, or of a thread that waits at another barrier.
    u32 other_line = 0;
    Operation other_operation = Operation::Write;

    i64 last_index = 0;  ///< the highest index outside
    u32 element_bytes = 0;
    bool dynamic = false;        ///< the array is dynamic shared memory
    bool across_blocks = false;  ///< some read-write race is between two blocks
    bool across_warps = false;   ///< or at least between two warps
    bool is_volatile = false;    ///< the example's read is
    bool accumulates = false;    ///< the thread that read an unset element went on to write it, on the same line
    u64 arrived = 0;             ///< threads of the example's block that are at its barrier
    u64 same_stores = 0;         ///< how many the first warp made, if its lanes agreed on the address of each
    AssertSite assertion;
    bool operator==(const Evidence&) const = default;
};

/// Why a launch was stopped.
enum class Halt : u8 {
    Stuck,       ///< an endless loop or a deadlock
    AllAlike,    ///< the threads that did not run would only repeat the first, so memory is as good as complete
    AlikeSoFar,  ///< they would reach the same addresses, but their branches may differ
    OutOfSteps,  ///< a limit on work was reached while the kernel still made progress, so the launch is not judged
};

/// One for each kind, array and launch. The access itself was blocked, except in a race or an unset read.
struct Fault {
    FindingKind kind = FindingKind::OutOfBounds;
    MemorySpace space = MemorySpace::Global;
    std::optional<std::size_t> buffer;  ///< its number, if the array is one of the job's buffers
    std::string array;                  ///< its name in the source; empty for a pointer that is aimed at nothing
    u64 array_elements = 0;
    u64 elements = 0;           ///< distinct indices outside, or elements in a race
    bool values_differ = true;  ///< false for a race in which all the racing threads wrote the same value
    std::string detail;         ///< an assertion's text, why a launch was stopped, or an unset field's name

    // An example. Where there is a choice, the lowest index; for it, the lowest launch rank.
    i64 index = 0;
    u64 thread = 0;
    std::optional<u64> other_thread;  ///< the second thread of a race; in a read-write race, the writer
    Operation operation = Operation::Write;
    u32 line = 0;

    /// Every read-write race is a plain read against an atomic; the threads that miss a barrier have all exited; or it
    /// is a division by zero.
    bool tolerated = false;
    Idiom idiom = Idiom::None;  ///< a fault that is one is only a note
    Halt halt = Halt::Stuck;    ///< of no-progress
    Evidence evidence;
    bool operator==(const Fault&) const = default;
};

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
    u32 store_line = 0;       ///< the lowest line on which this launch wrote it, in bounds or not, without an atomic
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
};

/// Whether only the simulator looks for such a fault.
inline bool needs_simulator(const Fault& fault) {
    using enum FindingKind;
    return fault.kind == ReadWriteRace || fault.kind == BarrierDivergence || fault.kind == UninitializedRead ||
           (fault.kind == WriteRace && fault.space == MemorySpace::Shared);
}

struct Record {
    Engine engine = Engine::Simulator;
    std::string device;       ///< the GPU's name; empty for the simulator
    u32 sm_count = 0;         ///< the simulator's is a model: it deals blocks to this many SMs in turn
    bool all_checked = true;  ///< false if the faults that only the simulator finds were not looked for
    std::vector<LaunchSummary> launches;
    Cells cells;         ///< of Job::shown
    std::string output;  ///< what the kernels printed, where the engine keeps it
};

}  // namespace gridlens
