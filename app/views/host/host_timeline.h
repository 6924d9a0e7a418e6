// What the host view shows: the host's calls, their schedule, the chosen call and moment, and all that in words.
#pragma once

#include "app/views/parts.h"
#include "gpu/model/host_memory.h"

namespace gridlens::views::host {

using model::host::ArrayState, model::host::Call, model::host::CallType, model::host::Freshness, model::host::Memory,
    model::host::page_bytes, model::host::PageMove, model::host::Program, model::host::Schedule,
    model::host::PageLocation, model::host::MemoryRange, model::host::Task, model::host::CallTiming,
    model::host::Totals, model::host::GpuEngine, model::host::Use;

/// A slice of the whole run, for the strip above a timeline that shows only a part.
struct Slice {
    float busy = 0;        ///< the share of it in which the GPU works
    std::size_t call = 0;  ///< one whose work is done at about that time
    bool mistaken = false;
};

struct HostTimeline {
    run::Frame frame;
    std::shared_ptr<const Program> program;
    std::shared_ptr<const Schedule> schedule;
    std::optional<std::size_t> shown;  ///< the call that makes the shown launch
    double progress = 1;               ///< of the time cursor, through that launch
    std::size_t chosen = 0;
    u64 moment = 0;  ///< at which the memories are shown
    std::vector<ArrayState> memories;

    // The part of the run that the rows show.
    u64 from = 0, to = 1;
    std::vector<std::size_t> calls, tasks;
    std::vector<u32> streams;   ///< that have work at any time, in order
    std::vector<Slice> slices;  ///< none where the rows show the whole run

    const Call& call() const { return program->calls[chosen]; }
    const CallTiming& timing() const { return schedule->calls[chosen]; }
    bool shows_mistake(std::size_t call) const { return schedule->mistakes.contains(call) && !frame.view.hidden; }
};

/// The timeline of the frame's run. `program` has at least one call.
HostTimeline timeline_of(const run::Frame& frame, std::shared_ptr<const Program> program,
                         std::shared_ptr<const Schedule> schedule, Control& control);

/// "35 µs", "12.5 ms".
std::string duration_text(u64 nanoseconds);
std::string stream_text(u32 stream);
/// What a call does and who waits for it, or what is wrong with it.
std::string account_of(const HostTimeline& timeline, std::size_t call);
/// A click on the hotspot chooses the call, and shows it if it is a launch.
Hotspot hotspot_of(const HostTimeline& timeline, std::size_t call, Rect rect);
/// Whether a library has made both this call and the one before it for one line of the program. False past the end.
bool continues_library_call(const Program& program, std::size_t call);
/// Whether choosing the call can show its launch.
bool can_show(const run::Frame& frame, const Call& call);

}  // namespace gridlens::views::host
