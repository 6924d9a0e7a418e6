// What the host and the engine's own GPU code share. A *slot* numbers one of a kernel's source lines, from 1 and in
// rising order; slot 0 is no line.
#pragma once

#include "gpu/record/cells.h"
#include "gpu/record/record.h"

namespace gridlens::device {

/// A device address of T.
template <class T>
struct Pointer {
    u64 address = 0;
#ifdef __CUDACC__
    // An assumption: with __cvta_global_to_generic(), nvcc 13.0 never finishes compiling the hooks.
    __device__ T* get() const {
        T* const pointer = reinterpret_cast<T*>(address);
        __builtin_assume(__isGlobal(pointer));
        return pointer;
    }
    __device__ T* operator->() const { return get(); }
    __device__ T& operator[](u64 index) const { return get()[index]; }
#endif
};

inline constexpr u32 slot_bits = 12;
inline constexpr u32 rank_bits = 28;
inline constexpr u32 most_arrays = 0xffff;
inline constexpr u32 no_array = most_arrays;  ///< what a null or wild pointer is aimed at
inline constexpr u64 nothing = ~u64{0};       ///< the start of a running minimum
static_assert(most_threads <= u64{1} << rank_bits && most_elements <= u64{1} << rank_bits);

/// Shared memory also has 32-bit addresses. Shared array k starts in the middle of narrow window k + 1.
inline constexpr u32 narrow_bits = 24;
constexpr u32 narrow_address(u32 shared_array) { return ((shared_array + 1) * 2 + 1) << (narrow_bits - 1); }

/// What the race check remembers of up to four bytes. See races.h.
struct Shadow {
    u64 plain, lowest_atomic, highest_atomic, value;
};

/// Everything a pointer can be aimed at. Array k is at buffer_address(k): the job's buffers come first.
struct alignas(16) Array {
    u64 address = 0;  ///< real. A shared array's counts from the block's memory, a local one's from its Thread.
    u64 bytes = 0;
    Pointer<Pointer<ElementCell>> pages;  ///< in global memory only
    Pointer<Shadow> shadows;              ///< null unless races are being looked for
    Pointer<u32> claims;                  ///< a bit for each element, set by the first thread to touch it
    u32 element_bytes = 1;
    u32 touches = 0;  ///< where its Touch counts start in a row of LaunchPlan::counts
    MemorySpace space = MemorySpace::Global;
    u8 granule_shift = 0;    ///< a Shadow covers 2 to this power bytes
    bool mixed = false;      ///< whether the race check must compare atomics with plain writes
    bool uncleared = false;  ///< cells hold rubbish until they are claimed
};

/// What single_visit.h needs of a buffer, in as few bytes as can be. With no `elements`, every access goes the long
/// way.
struct alignas(16) SingleVisits {
    Pointer<u8> values;
    Pointer<Pointer<ElementCell>> pages;
    u32 elements = 0;
    u32 element_bytes = 0;
    u32 first_claim = 0;  ///< the bit of LaunchPlan::claims that is element 0's
    u32 touches = 0;      ///< as in Array
};

/// The hooks count these for each array, which is all that its Tally needs where each element has one thread.
enum class Touch : u8 { FirstRead, FirstWrite, ReadAfterWrite, WriteAfterRead };
inline constexpr u32 touch_kinds = 4;

/// What one launch did to one array in global memory.
struct alignas(16) Tally {
    static constexpr u32 atomic_write = 1U << 31, plain_write = 1U << 30;

    u32 writes = 0;  ///< the sizes of its writes in bounds, ORed; and the flags above
    u32 store_slot = ~0U;
    u32 contested = 0;  ///< not 0 if some element had more than one thread, so that its cell is not yet final
    u32 revisited = 0;  ///< not 0 if some element was accessed twice
    u32 first_untouched = ~0U;
    u32 written = 0, read = 0, several_writers = 0, untouched = 0;
    u32 shared_by_blocks = 0, written_and_shared = 0, raced = 0, raced_with_other_values = 0;
    u64 racers[2] = {nothing, nothing};  ///< the lowest two of index << rank_bits | launch rank
    u64 race_site = nothing;             ///< the lowest racer's site, in its low bits
};

enum class FaultCause : u8 { OutOfBounds, Misaligned, Assertion, DivisionByZero };

/// A slot and an Operation.
inline constexpr u32 site_bits = slot_bits + 2;
constexpr u32 site_of(u32 slot, Operation operation) { return slot << 2 | static_cast<u32>(operation); }

/// One entry of the hash table of blocked accesses and other faults. Ranks are stored inverted, so that zeroed
/// memory is empty and a running maximum finds the lowest.
struct FaultEntry {
    static constexpr u32 index_bits = 45;
    static constexpr u64 key_of(FaultCause cause, u32 array, i64 index) {
        return ((static_cast<u64>(cause) + 1) << 16 | array) << index_bits |
               (static_cast<u64>(index) & ((u64{1} << index_bits) - 1));
    }
    constexpr FaultCause cause() const { return static_cast<FaultCause>((key >> (index_bits + 16)) - 1); }
    constexpr u32 array() const { return (key >> index_bits) & 0xffff; }
    constexpr i64 index() const { return static_cast<i64>(key << (64 - index_bits)) >> (64 - index_bits); }

    u64 key;
    u64 example;  ///< inverted: the lowest launch rank << 32 | its site
    u32 writer, reader;
    u32 sm;
};

/// Why a kernel was given up.
enum class AbortReason : u8 { TooDeep, LocalAtomic };

/// What one launch did as a whole.
struct alignas(16) Totals {
    u32 alarm = 0;            ///< the host sets it to end the kernel
    u32 last_rank = ~0U;      ///< blocks that start after this launch rank do not run
    u64 stalled = nothing;    ///< launch rank << 32 | slot, of the lowest thread that used up its loop budget
    u64 aborted = nothing;    ///< AbortReason << 32 | slot
    u32 first_unusual = ~0U;  ///< the lowest launch rank that was masked, out of bounds or not run
    u32 fault_entries = 0;
    u32 faults_dropped = 0;  ///< at least so many found no room
    u32 faults_listed = 0;
    u32 masked = 0, out_of_bounds = 0, not_run = 0, partly_masked_warps = 0, fully_masked_warps = 0;
};

/// Counts have this many rows, chosen by SM, so that all warps do not queue at one address.
inline constexpr u32 count_rows = 64;

/// What the hooks need to know of a launch. The instrumented kernel takes its address as a last argument.
struct alignas(16) LaunchPlan {
    u64 zeros[2] = {};  ///< where a blocked load reads
    Pointer<Array> arrays;
    u32 array_count = 0, buffer_count = 0;
    /// count_rows rows. Each has 32 × line_words counts of threads by slot, and then the arrays' counts of touches.
    /// Slot 0 counts every thread that has ended.
    Pointer<u32> counts;
    u32 row_words = 0;
    u32 page_shift = 0;      ///< a page has 2 to this power cells
    Pointer<Tally> tallies;  ///< one for each array
    Pointer<Totals> totals;
    Pointer<Pointer<ThreadCell>> thread_pages;
    Pointer<FaultEntry> fault_entries;
    u64 loop_budget = 0;
    u32 fault_capacity = 0;   ///< a power of two
    u32 first_shared = 0;     ///< the number of the first shared array
    u32 local_count = 0;      ///< local arrays at each depth of recursion
    u32 most_depth = 0;       ///< of recursive calls
    u32 recursion_bytes = 0;  ///< the stack that they may use
    u32 line_words = 0;
    u32 cleared_words = 0;  ///< after the Thread: its line bits, and the start of its local arrays
    u32 shared_words = 0;
    bool is_brief = false;  ///< it is over too soon to be worth stopping, and has no shared memory to wait for
    bool finds_races = false;
    bool loops = false;   ///< whether any thread can go round a loop, or recurse
    Pointer<u32> claims;  ///< those of all arrays
    /// Job::placements, with the engine's numbers for the arrays.
    Pointer<Placement> placements;
    u32 placement_count = 0;
    SingleVisits single_visits[most_buffers];
};

/// The part of its cell that a thread's accesses change. It is passed in registers, as are its first 32 line bits,
/// because each store to local memory goes through to the L2 cache, and that traffic is what limits a launch.
struct alignas(8) Marks {
    static constexpr u32 loaded = 1U << 16, stored = 1U << 17;  ///< how it reached its element
    static constexpr u32 reach = 2 * stored - 1;

    u32 bits;  ///< the flags of ThreadCell::thread, the two above, and ThreadCell::buffer
    i32 element;
};

/// A thread's own state, in local memory. A bit for each slot follows it, and then the thread's local arrays.
struct alignas(16) Thread {
    u64 value[2];  ///< what the coming store will write
    Pointer<LaunchPlan> plan;
    Marks marks;  ///< only while a call enters or leaves a function of the user's
    u32 slot;     ///< the user's line that called the library code it is in
    u64 loops;
    u32 depth;
    u32 stack_start;      ///< the low bits of the stack pointer where recursion began
    u32 epoch;            ///< barriers passed
    u32 clock;            ///< a Lamport clock of __syncwarp() since the last barrier
    u16 seen[warp_size];  ///< a lane's writes before this time are ordered before this thread's
};

struct FillTask {
    struct Scalar {
        ScalarKind kind;
        u32 bytes, offset;
    };
    Pointer<u8> values;
    Pointer<Scalar> scalars;
    u32 elements, element_bytes, scalar_count, buffer;
    Fill fill;
};

struct SettleTask {
    Pointer<LaunchPlan> plan;
    Pointer<u8> history;  ///< each element's `_earlier` flags; null in a job of one launch
    u32 array, elements, block_size;
};

struct CountTask {
    Pointer<LaunchPlan> plan;
    u32 first_block, blocks, block_size;
};

struct ListTask {
    Pointer<LaunchPlan> plan;
    Pointer<FaultEntry> list;
};

}  // namespace gridlens::device
