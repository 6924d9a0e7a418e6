// What one thread did, statement by statement.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu/record/record.h"

namespace gridlens {

/// An access to a global, shared or constant array. One that covers part of an element names the element.
struct Access {
    Operation operation = Operation::Read;
    MemorySpace space = MemorySpace::Global;
    std::optional<std::size_t> buffer;  ///< the array's number, if it is one of the job's buffers
    std::string array;                  ///< empty for a pointer that is aimed at nothing
    i64 index = 0;                      ///< flat
    bool out_of_bounds = false;
    u32 line = 0;
    std::string value;  ///< what was loaded or stored, by the array's type; empty if blocked
    bool operator==(const Access&) const = default;
};

/// A source variable in scope. A pointer into an array reads "&a[5]", or "a" at its start.
struct VariableValue {
    std::string name;
    std::optional<std::string> text;  ///< none where it is not set yet, or the compiler left no way to know
    bool is_number = false;           ///< an integer or a float
    bool is_parameter = false;
    bool operator==(const VariableValue&) const = default;
};

/// What a shuffle gave to a lane.
struct Shuffled {
    enum class Source : u8 {
        Present,
        OutOfRange,  ///< there is no such lane in the group, so the lane got its own value back
        Absent,      ///< the source lane took no part, so the value is undefined
    };
    Source source = Source::Present;
    u32 lane = 0;       ///< that the value came from
    std::string value;  ///< empty if it is undefined, or its type is not known
    bool operator==(const Shuffled&) const = default;
};

/// A run of instructions with one line and column in the user's source, with the library calls they make.
/// A call of the user's own function splits its statement into a step before and a step after. A test ends its step.
struct TraceStep {
    u32 line = 0, column = 0;
    u32 depth = 0;                             ///< how many of the user's functions are above this one
    std::vector<VariableValue> before, after;  ///< of this function
    std::vector<Access> accesses;
    /// Whether the condition of the `if` or loop tested in this step held, as the branch went. A loop's header is a
    /// step each time it is tested.
    std::optional<bool> condition;
    std::vector<Shuffled> shuffles;
};

/// Where a thread that has not ended will go on.
struct NextStep {
    u32 line = 0, depth = 0;  ///< as in a TraceStep
};

struct ThreadTrace {
    u64 thread = 0;  ///< launch rank
    ThreadState state = ThreadState::NotRun;
    u32 warp = 0, lane = 0;
    std::vector<TraceStep> steps;
    u64 steps_left_out = 0;  ///< only the first and last few thousand steps are kept
    /// Every variable of the kernel to which the thread gave a value, in scope at the end or not, with the last such
    /// value.
    std::vector<VariableValue> variables;
    std::vector<Access> accesses;  ///< in order; the parts of one struct copy are one access
    u64 accesses_left_out = 0;
    std::optional<NextStep> next;  ///< only in a trace up to a moment at which the thread is under way
};

/// The threads that touched one element, by launch rank, in rising order.
struct ElementThreads {
    std::vector<u32> writers, readers;
    u64 writer_count = 0, reader_count = 0;  ///< the lists keep the first 65,536 only
};

}  // namespace gridlens
