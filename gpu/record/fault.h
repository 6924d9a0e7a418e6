// What an engine found wrong in a launch: the facts alone. gpu/findings puts them into words.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens {

enum class MemorySpace : u8 { Global, Shared, Local, Constant };

enum class Operation : u8 { Read, Write, Atomic };

/// What can be wrong. Capture files hold these numbers, so a new kind goes just before Count. Each kind has a row in
/// gpu/findings/kinds.cpp, and gpu/check/access_checks.h says what looks for it.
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
    InvalidPrintf,
    Count,  ///< the number of kinds
};

/// A pattern that breaks one of CUDA's rules by the letter, and is safe on every GPU.
/// Where an array has several idioms, its fault names the first of this list.
enum class Idiom : u8 {
    None,
    UnfencedReader,  ///< data is handed on by a fence and an atomic, and the reader has no fence of its own
    FirstOfSwap,     ///< the plain first read of a compare-and-swap loop
    Peek,            ///< a plain read that only decides whether an atomic is needed
    VolatileFlag,    ///< a volatile read that waits for a volatile or atomic write, or tests a fenced one
    SameValue,       ///< threads store one value to one element, such as a flag
    OldValue,        ///< a store of the value that is already there
    EarlyReturn,     ///< threads return before a barrier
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

/// The path that an uninitialized-read's values took. The fault's array and index say where they came from, and its
/// line and thread where one was used.
struct UnsetTrail {
    UnsetUse use = UnsetUse::Branch;
    bool shuffle = false;       ///< the values came from lanes that took no part in a shuffle; the index is such a lane
    bool wholly_unset = false;  ///< no part of the buffer was set before the launch
    u32 origin_line = 0;        ///< of the example's load or shuffle, or of a local variable's declaration
    u64 origin_thread = 0;      ///< the thread that made the load or the shuffle
    std::string element;        ///< the example as the source would spell it: "a[3].x", "m[1][2]", "sum"
    std::string kernel;         ///< the source's name for the kernel in which the values arose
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
enum class PrintfMistake : u8 {
    Unknown,    ///< CUDA's printf does not have the conversion
    Missing,    ///< no value is left for the conversion
    WrongSize,  ///< the value has another size, which is in `element_bytes`
    FloatAsInteger,
    TooMany,  ///< the value comes after the 32 values that CUDA's printf takes
};

/// What the simulator saw around a fault, from which the cause may follow. The GPU engine leaves all of this empty.
struct Evidence {
    // Of a race's second thread, or of a thread that waits at another barrier.
    u32 other_line = 0;
    Operation other_operation = Operation::Write;

    i64 last_index = 0;  ///< the highest index outside
    u32 element_bytes = 0;
    bool dynamic = false;         ///< the array is dynamic shared memory
    bool across_blocks = false;   ///< some read-write race is between two blocks
    bool across_warps = false;    ///< or at least between two warps
    bool is_volatile = false;     ///< the example's read is volatile
    bool accumulates = false;     ///< the thread that read an unset element went on to write it, on the same line
    u64 arrived = 0;              ///< threads of the example's block that are at its barrier
    u64 same_stores = 0;          ///< the first warp's number of stores, if each had one address in all lanes
    u32 cached_line = 0;          ///< on which the reader's block had read the cache line before a hand-off; or 0
    bool device_is_full = false;  ///< the threads that are stuck wait for global memory, and no further block can begin
    bool at_grid_sync = false;    ///< the thread aborts in a grid's sync(), or waits there for a block that has ended
    AssertSite assertion;
    UnsetTrail unset;
    PrintfMistake printf_mistake = PrintfMistake::Unknown;
    std::optional<Overflow> overflow;  ///< the overflow behind an index out of bounds
    /// Where several pointer parameters lead into the buffer: the example as `line` and `other_line` spell it, such as
    /// "mass[0]". Each is empty if the buffer's own name will do.
    std::string spelling, other_spelling;
    bool operator==(const Evidence&) const = default;
};

/// Why a launch was stopped.
enum class Halt : u8 {
    Stuck,       ///< an endless loop or a deadlock
    AllAlike,    ///< the threads that did not run would only repeat the first, so memory is as good as complete
    AlikeSoFar,  ///< those threads would reach the same addresses, but their branches may differ
    OutOfSteps,  ///< a limit on work was reached while the kernel still made progress, so the launch is not judged
};

/// A launch has one fault for each kind and array. The access itself was blocked, except in a race or an unset read.
struct Fault {
    FindingKind kind = FindingKind::OutOfBounds;
    MemorySpace space = MemorySpace::Global;
    std::optional<std::size_t> buffer;  ///< the array's number, if it is one of the job's buffers
    std::string array;                  ///< the name in the source; empty for a pointer that is aimed at nothing
    u64 array_elements = 0;
    u64 elements = 0;           ///< distinct indices outside, or elements in a race
    bool values_differ = true;  ///< false for a race in which all the racing threads wrote the same value
    /// An assertion's text, why a launch was stopped, a misaligned vector type, or the other array of an overlap.
    std::string detail;

    // An example. Where there is a choice, the lowest index; for it, the lowest launch rank.
    i64 index = 0;
    u64 thread = 0;
    std::optional<u64> other_thread;  ///< the second thread of a race; in a read-write race, the writer
    Operation operation = Operation::Write;
    u32 line = 0;

    /// Makes the finding a warning and not an error: every read-write race is a plain read against an atomic, the
    /// threads that miss a barrier have all exited, or the fault is a division by zero.
    bool tolerated = false;
    Idiom idiom = Idiom::None;  ///< a fault that is an idiom is only a note
    Halt halt = Halt::Stuck;    ///< of no-progress
    Evidence evidence;

    /// Whether the simulator ran no further block after this fault.
    bool stops_launch() const { return kind == FindingKind::NoProgress || kind == FindingKind::StackOverflow; }
    bool operator==(const Fault&) const = default;
};

}  // namespace gridlens
