// Detail on demand: runs parts of a job's shown launch again, to say what the record leaves out.
#pragma once

#include <memory>
#include <vector>

#include "gpu/base/control.h"
#include "gpu/record/moment.h"
#include "gpu/record/trace.h"

namespace gridlens::sim {

/// ticks() throws Unsupported for a wave with more.
inline constexpr u64 most_ticks = u64{1} << 22;

/// Which form of Moment to give. The derived form is only ever used where it is right; Automatic also leaves it to
/// launches that are too large to replay in a frame or two.
enum class Form : u8 { Automatic, Replayed, Derived };

/// One thread at a time may use a Replay, though not always the same one. A Replay stays usable after a call was
/// cancelled. A thread, wave or tick that the launch does not have is BadInput. Where blocks are independent, trace(),
/// ticks() and moment() run only the blocks they are about.
class Replay {
public:
    /// `summary` is the shown launch's, from either engine. Does no work yet.
    Replay(Job job, const LaunchSummary& summary, Form form = Form::Automatic);
    ~Replay();

    /// What the thread of this launch rank does when blocks run in rank order.
    ThreadTrace trace(u64 thread, Control& control);

    /// What the thread has done by `time`, when blocks run in this order.
    ThreadTrace trace_until(u64 thread, Order order, Time time, Control& control);

    /// Runs the whole launch. `index` may be outside the buffer.
    ElementThreads threads_of(std::size_t buffer, i64 index, Control& control);

    /// The ticks of one wave; there is at least one. In a wave that no-progress keeps from starting, it has no lanes.
    /// Blocks that wait for later ones bring those into their own wave. A wave that this leaves empty has such a tick
    /// too.
    std::vector<Tick> ticks(Order order, u64 wave, Control& control);

    /// `time.tick` may be as large as the number of the wave's ticks; `time.wave`, with tick 0, as the number of waves.
    /// The result depends on the arguments alone, never on earlier calls.
    Moment moment(Order order, Time time, Control& control);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace gridlens::sim
