// The values that some blocks read and made, and which were computed into which. An index or a branch condition is not
// computed into a value.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpu/flow/labels.h"
#include "gpu/record/events.h"

namespace gridlens::flow {

/// A place in History::values(). A value comes after all its operands.
using ValueId = u32;

struct Element {
    u32 array = 0;  ///< a place in History::arrays()
    u32 index = 0;  ///< flat
    auto operator<=>(const Element&) const = default;
};

/// What a block does between two barriers, or a warp between two shuffles or calls of __syncwarp().
struct Phase {
    u32 launch = 0;
    u32 barriers = 0;    ///< that the block has passed
    u32 warp_syncs = 0;  ///< that the warp has passed since the latest barrier
    auto operator<=>(const Phase&) const = default;
};

enum class Origin : u8 {
    /// It was in memory before the followed blocks wrote there. Its thread, line and phase are those of its first read.
    Start,
    Store,
    Atomic,
    Lane,        ///< a lane brought it to a shuffle; its array is in local memory, and its index is threadIdx's rank
    AbsentLane,  ///< a shuffle gave it, from a lane that took no part; it has the array and the index of that lane
};

/// What one element held for a time. A store to a part of an element makes a new value of the whole element.
struct Value {
    Element element;
    u32 thread = 0;  ///< the launch rank of the thread that made it
    u32 line = 0;
    Phase phase;
    Origin origin = Origin::Start;
    bool partial = false;  ///< the store covered only a part of the element
    bool unset = false;    ///< nothing had set it, or one of its operands
    bool raced = false;    ///< the launch has a race in its array, and no barrier orders this value's accesses
    /// When it was made, by its warp's count in WarpState::stop_points. Only the history of a chain has this.
    u32 time = 0;
};

/// A read of a value from memory. Of the reads of one value between two barriers of one block, only the first is kept.
struct Read {
    ValueId value = 0;
    u32 thread = 0;
    Phase phase;
};

/// A thread compared two values from memory, as a sort or a maximum does.
struct Comparison {
    std::array<ValueId, 2> values{};
    u32 thread = 0, line = 0;
    Phase phase;
    u32 time = 0;  ///< as a Value's
};

/// For each of History::arrays(): flat indices, rising.
using Indices = std::vector<std::vector<u32>>;

/// By ValueId: whether the value is in the set.
using ValueSet = std::vector<bool>;

/// The whole numbers that all the threads agreed on when they made values on one line in one phase: name and text.
using Counters = std::map<std::string, std::string>;

/// Whether the array is in global or constant memory.
inline bool outlives_block(const Array& array) {
    return array.space == MemorySpace::Global || array.space == MemorySpace::Constant;
}

class History {
public:
    /// From a Follower, its arrays under the same numbers. From a Chain, those of all the launches, and the shuffled
    /// variables.
    std::span<const Array> arrays() const { return arrays_; }
    /// In the order in which they were made. Blocks run in rank order.
    std::span<const Value> values() const { return values_; }
    const Value& operator[](ValueId value) const { return values_[value]; }
    std::span<const Read> reads() const { return reads_; }
    /// Only the history of a chain has comparisons and counters.
    std::span<const Comparison> comparisons() const { return comparisons_; }
    Counters counters(Phase phase, u32 line) const;

    /// The name of the array whose values a reduction in this launch loses, as LaunchSummary::lost_values has it; or
    /// empty. Only the history of a chain knows this.
    std::string loses_from(u32 launch) const;

    /// The bytes of the whole element.
    std::span<const std::byte> bytes(ValueId value) const;
    /// "17", "0.25" or "{1, 2}"
    std::string text(ValueId value) const;

    /// The values that were read or shuffled and then computed into this one, rising.
    std::vector<ValueId> operands(ValueId value) const;
    /// What the element holds at the end: a value for each part that was stored by itself. Empty if it was not touched.
    std::vector<ValueId> latest(Element element) const;
    /// These values, their operands, the operands of those, and so on.
    ValueSet ancestors(std::span<const ValueId> values) const;
    /// These values, and all that they were computed into.
    ValueSet descendants(std::span<const ValueId> values) const;

    /// The elements of global and constant memory whose Origin::Start values are in the set.
    Indices starts_in(const ValueSet& values) const;
    /// The elements of global and constant memory whose Origin::Start values were computed into the element's latest.
    /// An element that was not written has none.
    Indices sources(Element element) const;
    /// The elements of global memory that end with a stored value into which the element's Origin::Start value was
    /// computed.
    Indices feeds(Element element) const;

private:
    friend class HistoryWriter;

    /// The counters of a phase that a shuffle began are kept under this line, and hold for all its lines.
    static constexpr u32 shuffle_line = 0;

    std::vector<Array> arrays_;
    std::vector<Value> values_;
    std::vector<Label> operands_;  ///< by ValueId
    std::vector<u32> offsets_;     ///< by ValueId, into `bytes_`
    std::vector<std::byte> bytes_;
    std::vector<std::array<Label, 2>> unions_;
    std::vector<ByteLabels> memory_;  ///< by array; empty but for global and constant memory
    std::vector<Read> reads_;
    std::vector<Comparison> comparisons_;
    std::map<std::pair<Phase, u32>, Counters> counters_;
    std::map<u32, std::string> loses_from_;
};

}  // namespace gridlens::flow
