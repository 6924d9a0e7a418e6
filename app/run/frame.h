// Everything that one picture is drawn from.
#pragma once

#include "app/run/runner.h"
#include "app/run/timeline.h"

namespace gridlens::run {

struct Frame {
    std::shared_ptr<const Outcome> outcome;
    scene::View view;
    scene::Selection selection;  ///< what is pointed at, or else selected; never something that does not exist
    scene::Cursor cursor;
    std::shared_ptr<const Stop> stop;  ///< null after the launch's end

    // Detail, which is null until it has been worked out.
    std::shared_ptr<const ThreadTrace> trace;               ///< of focused_thread()
    std::shared_ptr<const ElementThreads> element_threads;  ///< of the selected element
    std::string detail_error;                               ///< why there will be none

    u32 marked = 0;  ///< a source line that a hardware view is about

    const Moment* moment() const { return stop ? &stop->moment : nullptr; }
};

/// The buffer in the Memory view; none in a scene without buffers.
std::optional<std::size_t> shown_buffer(const Outcome& outcome, const scene::View& view);

/// The cell of an element after the launch, inside the buffer or not.
ElementCell final_cell(const Outcome& outcome, std::size_t buffer, i64 index);

/// The selected thread, or the one that the selected element belongs to.
std::optional<u64> focused_thread(const Frame& frame);

/// A frame without its stop and its detail.
Frame bare_frame(std::shared_ptr<const Outcome> outcome, const scene::State& state);

/// The selected element's threads, if the record alone says who they are.
std::optional<ElementThreads> recorded_threads(const Frame& frame);

/// A whole frame, worked out on this thread. `timeline` is the outcome's; keep it from one frame to the next.
Frame complete_frame(std::shared_ptr<const Outcome> outcome, const scene::State& state, Timeline& timeline,
                     Control& control);

}  // namespace gridlens::run
