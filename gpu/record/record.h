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
    SharedOverlap,
    InvalidPrintf
};

/// A failed assert(), with what CUDA prints for it.
struct AssertSite {
    std::string file, function;
    u32 line = 0;
    std::vector<u64> threads;  ///< the first 4,096 that failed it
    bool operator==(const AssertSite&) const = default;
};

/// What makes an unset value a fault.
enum class UnsetUse : u8 { Branch, Address, Print, AtomicOperand, AtomicTarget, Result };

/// The way of an uninitialized-read's values. The fault's array and index say where they came from, and its line and
/// thread where one was used.
struct UnsetTrail {
    UnsetUse use = UnsetUse::Branch;
    bool shuffle = false;       ///< they came from lanes that took no part in a shuffle; the index is such a lane
    bool wholly_unset = false;  ///< no part of the buffer was set before the launch
    u32 origin_line = 0;        ///< of the example's load or shuffle, or of a local variable's declaration
    u64 origin_thread = 0;      ///< that made the load or the shuffle
    std::string element;        ///< the example as the source would spell it: "a[3].x", "m[1][2]", "sum"
    std::string kernel;         ///< in a launch of which they arose, as the source names it
    bool from_earlier_launch = false;
    bool counted_all = true;   ///< false if there were too many to follow, so that the fault counts only some
    std::string result;        ///< where a Result was stored: "out[7]"
    std::vector<u32> indices;  ///< all the elements that the fault counts, in rising order
    bool operator==(const UnsetTrail&) const = default;
};

/// A signed 32-bit calculation whose true result does not fit.
struct Overflow {
    u32 line = 0;
    char sign = '*';  ///< '*', '+' or '-'
    i64 left = 0, right = 0;
    bool operator==(const Overflow&) const = default;
};

/// How a printf goes wrong on a GPU. The fault's detail is the conversion, and its index counts the values from 1.
enum class Misprint : u8 {
    Unknown,    ///< CUDA's printf does not have the conversion
    Missing,    ///< no value is left for it
    WrongSize,  ///< the value has another size, which is in `element_bytes`
    FloatAsInteger,
    TooMany,  ///< it comes after the 32 values that CUDA's printf takes
};

/// What the simulator saw around a fault, from which its cause may follow. The GPU engine leaves it empty.
struct Evidence {
    // Of a race's second thread, or of a thread that waits at another barrier.
    u32 other_line = 0;
    Operation other_operation = Operation::Write;

    i64 last_index = 0;  ///< the highest index outside
    u32 element_bytes = 0;
    bool dynamic = false;         ///< the array is dynamic shared memory
    bool across_blocks = false;   ///< some read-write race is between two blocks
    bool across_warps = false;    ///< or at least between two warps
    bool is_volatile = false;     ///< the example's read is
    bool accumulates = false;     ///< the thread that read an unset element went on to write it, on the same line
    u64 arrived = 0;              ///< threads of the example's block that are at its barrier
    u64 same_stores = 0;          ///< how many the first warp made, if its lanes agreed on the address of each
    u32 cached_line = 0;          ///< on which the reader's block had read the cache line before a hand-off; or 0
    bool device_is_full = false;  ///< the threads that are stuck wait for global memory, and no further block can begin
    AssertSite assertion;
    UnsetTrail unset;
    Misprint misprint = Misprint::Unknown;
    std::optional<Overflow> overflow;  ///< that an index out of bounds was computed from
    /// Where several pointer parameters lead into the buffer: the example as `line` and `other_line` spell it, such as
    /// "mass[0]". Each is empty if the buffer's own name will do.
    std::string spelling, other_spelling;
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
    std::string detail;  ///< an assertion's text, why a launch was stopped, a misaligned vector type, or the other
    ///< array of an overlap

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

/// Values that the first block of a reduction loaded and passed between its threads, and that reached no result.
struct LostValues {
    std::string array;
    u64 lost = 0, loaded = 0;  ///< elements
    u64 index = 0;             ///< the lowest that was lost
    u32 line = 0;              ///< on which it was loaded
    std::string left_in;       ///< the element of shared memory that it got no further than; may be empty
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
    std::vector<u32> blocks_with_unset;  ///< the ranks of those that loaded or shuffled an unset value, rising
    std::optional<LostValues> lost_values;
    u32 blocks_together = 1;  ///< how many ran at once; more than 1 if blocks waited for later ones
    bool operator==(const LaunchSummary&) const = default;
};

class UnsetValues;

/// The cells of one launch, and the buffers' values after it.
struct Cells {
    std::shared_ptr<const Store> threads;                ///< ThreadCells; none in a refused launch, but never null
    std::vector<std::shared_ptr<const Store>> elements;  ///< ElementCells, for each buffer
    std::vector<std::shared_ptr<const Store>> values;    ///< for each buffer

    // Only the simulator keeps these.
    std::vector<std::shared_ptr<const ByteSet>> set;      ///< for each buffer, the bytes that are set; null if all are
    std::vector<std::shared_ptr<const Store>> variables;  ///< the values of the module's variables
    /// For each buffer, and then each of the module's variables; null where no unset value is stored.
    std::vector<std::shared_ptr<const UnsetValues>> unset;
};

struct Record {
    Engine engine = Engine::Simulator;
    std::string device;       ///< the GPU's name; empty for the simulator
    u32 sm_count = 0;         ///< the simulator's is a model: it deals blocks to this many SMs in turn
    bool all_checked = true;  ///< false if the faults that only the simulator finds were not looked for
    std::vector<LaunchSummary> launches;
    Cells cells;         ///< of Job::shown
    std::string output;  ///< what the kernels printed, where the engine keeps it
    /// For each launch, the ElementCells of each buffer; empty for a launch that left no buffer partly untouched. Only
    /// the simulator keeps them.
    std::vector<std::vector<std::shared_ptr<const Store>>> partial_cells;
};

}  // namespace gridlens
