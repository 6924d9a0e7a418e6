// Follows values on demand, by running some of a launch's blocks again.
#pragma once

#include <memory>

#include "gpu/base/control.h"
#include "gpu/flow/history.h"

namespace gridlens::flow {

/// The elements of global and constant memory that a block read, and those that it wrote. An atomic does both.
struct Footprint {
    Indices read, written;
};

/// The job's buffers under their own numbers, then the module's variables, then the shown kernel's shared arrays. An
/// array with no name is none of the user's.
std::vector<Array> arrays_of(const Job& job);

/// Is about a job's shown launch. One thread at a time may use it, and it stays usable after a call was cancelled.
/// A history that would be too large for memory is Unsupported.
class Follower {
public:
    /// `summaries` are those of the job's launches, from either engine. Runs nothing yet.
    Follower(Job job, std::span<const LaunchSummary> summaries);
    ~Follower();

    /// The job's arrays_of().
    std::span<const Array> arrays() const;
    /// The bytes of a buffer or a variable before the launch.
    const Store& before(u32 array, Control& control);
    /// Those bytes after the launch. The whole launch runs once for this, so prefer the record's values.
    const Store& after(u32 array, Control& control);

    /// This is much quicker than block(), and has no limit of size.
    Footprint footprint(u32 rank, Control& control);

    /// A history with the arrays and no values.
    History nothing() const;
    /// All that the block of this rank does. Its Origin::Start values are as the blocks before it left them.
    History block(u32 rank, Control& control);

    /// Has the blocks that History::sources() needs for this element of global memory. Where blocks are independent and
    /// `writer` gives the rank of the block that writes it, only that block runs. Otherwise the whole launch runs once
    /// first, with progress.
    History leading_to(Element element, std::optional<u32> writer, Control& control);

    /// Has only the element's Origin::Start value and its descendants, for History::feeds(). Where blocks are
    /// independent and `only_reader` gives the one block that reads it, only that block runs.
    History following(Element element, std::optional<u32> only_reader, Control& control);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace gridlens::flow
