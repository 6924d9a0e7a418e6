// What the checks of a program's memory need to know from a launch's cells. It is worked out once, for the launch and
// all its repeats.
#pragma once

#include "gpu/findings/unwritten.h"
#include "gpu/measure/footprints.h"

namespace gridlens::capture {

class LaunchFacts {
public:
    /// The bytes of one buffer that the launch has read, or that it has written.
    struct Bytes {
        std::vector<ByteRun> runs;
        std::vector<model::host::Use> uses;  ///< as the timeline keeps them, but for their array
    };
    struct OfBuffer {
        Bytes read, written;
        std::shared_ptr<const ByteSet> touched;  ///< Buffer::touched after the launch
    };
    using ExactBytes = std::optional<std::vector<measure::UsedBytes>>;

    /// Takes the cells of threads and elements out of `record`.
    LaunchFacts(const Job& job, Record& record);

    const OfBuffer& of(std::size_t buffer) const { return buffers_[buffer]; }

    /// The verdict on a buffer's untouched elements, as things stood after the launch. Judging means fitting a map from
    /// threads to elements, and mostly a later launch makes that needless. So a small launch is judged only when this
    /// is called, and keeps its cells until then.
    const std::optional<findings::Untouched>& untouched(std::size_t buffer);
    bool holds_cells() const { return cell_bytes_ != 0; }

    /// About how much memory this object holds.
    u64 held_bytes() const { return cell_bytes_ + run_bytes_; }

    /// For the exact bytes that the launch uses, once something has run it again to find them.
    const std::shared_ptr<ExactBytes> exact_bytes = std::make_shared<ExactBytes>();

private:
    /// Judges all the buffers, and lets the cells go.
    void judge_all();

    std::vector<OfBuffer> buffers_;
    Job job_;        ///< without its memory
    Record record_;  ///< only what judging reads
    std::map<std::size_t, std::optional<findings::Untouched>> verdicts_;
    u64 cell_bytes_ = 0, run_bytes_ = 0;
};

}  // namespace gridlens::capture
