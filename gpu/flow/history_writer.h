// Makes a History, over one launch or several.
#pragma once

#include <unordered_map>
#include <utility>

#include "gpu/flow/history.h"

namespace gridlens::flow {

/// A launch's arrays in global, constant and shared memory, as a history has them. An array of an unknown type has
/// bytes as its elements. An array of the compiler or of a library has no name.
std::vector<Array> followed_arrays(const Job& job, const Launch& launch);

/// Who reads or writes a value, and when.
struct Accessor {
    u32 thread = 0, block = 0, warp = 0;
    Phase phase;
    bool atomic = false;
};

/// Throws Unsupported when the history becomes too large for memory.
class HistoryWriter {
public:
    const History& history() const { return history_; }
    History finish() { return std::move(history_); }

    u32 add_array(Array array);
    /// The array that is like this one in all but its buffer's number. It is added if there is none.
    u32 find_or_add_array(const Array& array);
    ByteLabels& memory(u32 array) { return history_.memory_[array]; }

    /// Gives the new value's label. The value is unset if any of its operands is.
    Label add(Value value, Label operands, std::span<const std::byte> bytes);
    /// The two labels differ, and neither is 0.
    Label merge(Label first, Label second);

    /// One of the values of a label that is not 0.
    ValueId any_of(Label label) const;

    /// Gives a new number, for what one block does between two barriers.
    u32 next_interval() { return ++intervals_; }
    bool is_first_read(ValueId value, u32 interval) { return std::exchange(read_in_[value], interval) != interval; }
    bool was_read(ValueId value, u32 interval) const { return read_in_[value] == interval; }
    void note_read(const Read& read) { history_.reads_.push_back(read); }
    void note_loss(u32 launch, std::string array) { history_.loses_from_[launch] = std::move(array); }
    void note_comparison(const Comparison& comparison) { history_.comparisons_.push_back(comparison); }
    /// Keeps only those counters of the phase and the line that are also in `counters`. No line stands for all.
    void note_counters(Phase phase, std::optional<u32> line, const Counters& counters);
    /// Whether note_counters() could still change anything.
    bool wants_counters(Phase phase, std::optional<u32> line) const;

    // Only for the arrays that have a race. Each flags the stored value of two accesses that nothing orders.
    void check_read(ValueId value, const Accessor& reader);
    void check_write(std::optional<ValueId> old, ValueId value, const Accessor& writer);

private:
    /// The write that made a value, and its latest reads by two threads.
    struct Accessors {
        std::optional<Accessor> writer;
        std::array<std::optional<Accessor>, 2> readers;
    };

    bool is_unset(Label label) const;

    History history_;
    std::vector<u32> read_in_;        ///< by ValueId: the latest interval
    std::vector<bool> unset_unions_;  ///< as long as the unions once there is an unset value, and empty before
    bool has_unset_ = false;
    u32 intervals_ = 0;
    std::unordered_map<ValueId, Accessors> accessors_;
};

}  // namespace gridlens::flow
