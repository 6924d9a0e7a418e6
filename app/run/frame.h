// Everything that one picture is drawn from.
#pragma once

#include "app/run/timeline.h"
#include "gpu/explain/explain.h"

namespace gridlens::run {

struct TracedThread {
    ThreadTrace trace;
    std::vector<explain::Explanation> explanation;
};

struct Frame {
    std::shared_ptr<const Outcome> outcome;
    scene::View view;
    scene::Selection selection;  ///< what is pointed at, or else selected; never something that does not exist
    scene::Cursor cursor;
    std::shared_ptr<const Stop> stop;  ///< null after the launch's end
    /// The final_cell() of a selected element of a buffer. Any thread may read this copy, unlike a cell in a GL buffer.
    std::optional<ElementCell> selected_cell;

    // Detail, which is null until it has been worked out.
    std::shared_ptr<const ThreadTrace> trace;                              ///< of focused_thread()'s whole run
    std::shared_ptr<const std::vector<explain::Explanation>> explanation;  ///< of `trace`, and set with it
    std::shared_ptr<const TracedThread> so_far;  ///< of that thread, up to the cursor; after the launch, its whole run
    std::shared_ptr<const ElementThreads> element_threads;  ///< of the selected element
    std::string detail_error;                               ///< why there will be none

    u32 marked = 0;  ///< a source line that a hardware view is about

    const Moment* moment() const { return stop ? &stop->moment : nullptr; }
};

/// The buffer in the Memory view; none in a scene without buffers.
std::optional<std::size_t> shown_buffer(const Outcome& outcome, const scene::View& view);

/// The cell of an element after the launch, inside the buffer or not.
ElementCell final_cell(const Outcome& outcome, std::size_t buffer, i64 index);

/// The buffer that the selected element is in. None if there is no such element, or if it is in a __device__, constant
/// or shared array: only the views of the data keep that selection, and they check it themselves.
std::optional<std::size_t> selected_buffer(const Frame& frame);

/// The selected thread, or the one that the selected element belongs to.
std::optional<u64> focused_thread(const Frame& frame);

/// The rank of the selected block, or else of focused_thread()'s.
std::optional<u32> focused_block(const Frame& frame);

/// The block that is in progress at the frame's cursor, and how many barriers it has passed. None after the launch's
/// end and between two waves of blocks, which is where the launch and block grains stop.
std::optional<BlockProgress> block_progress(const Frame& frame);

/// By line: how many threads have run it by the frame's cursor. A line whose count is not known is left out.
const std::map<u32, u64>& line_threads(const Frame& frame);

/// As time_text() for the frame's moment; but by barrier, "block (1, 1), barrier 3 of 4".
std::string time_text(const Frame& frame);

/// A frame without its stop and its detail.
Frame bare_frame(std::shared_ptr<const Outcome> outcome, const scene::State& state);

/// Asks for what a thread has done by a time, or with no time for its whole run in rank order.
struct TraceRequest {
    u64 thread = 0;
    Order order;
    std::optional<Time> until;
    bool operator==(const TraceRequest&) const = default;
};

/// `replay` is of the outcome's job.
TracedThread trace_thread(const Outcome& outcome, sim::Replay& replay, const TraceRequest& request, Control& control);

/// Gives build_frame() the parts of a frame that take a replay, at once or from work in the background. Each function
/// is given nothing when the frame needs no such part, and gives null for a part that is not ready.
class FrameParts {
public:
    struct Element {
        std::size_t buffer = 0;
        i64 index = 0;
        bool operator==(const Element&) const = default;
    };
    struct Trace {
        std::shared_ptr<const TracedThread> thread;
        std::string error;  ///< why there will be none
    };

    virtual ~FrameParts() = default;

    /// The stop of an earlier cursor may stand in while this one's is worked out.
    virtual std::shared_ptr<const Stop> stop_at(std::optional<scene::Cursor> cursor) = 0;
    virtual Trace trace_of(std::optional<u64> thread) = 0;
    /// The same thread's trace up to another time may stand in while this one is worked out.
    virtual Trace trace_so_far(std::optional<TraceRequest> request) = 0;
    virtual std::shared_ptr<const ElementThreads> threads_of(std::optional<Element> element) = 0;
};

/// The frame of a state, with as much detail as is ready. None while it has no stop for the state's time.
std::optional<Frame> build_frame(std::shared_ptr<const Outcome> outcome, const scene::State& state, FrameParts& parts);

/// A frame with every part worked out on this thread. `timeline` is the outcome's; keep it from one frame to the next.
Frame complete_frame(std::shared_ptr<const Outcome> outcome, const scene::State& state, Timeline& timeline,
                     Control& control);

}  // namespace gridlens::run
