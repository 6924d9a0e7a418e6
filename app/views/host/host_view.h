// The host and device timeline: what its parts are drawn from, and those parts.
#pragma once

#include "app/views/parts.h"
#include "gpu/model/host_memory.h"

namespace gridlens::views {

namespace host {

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

struct Story {
    run::Frame frame;
    std::shared_ptr<const Program> program;
    std::shared_ptr<const Schedule> schedule;
    std::optional<std::size_t> shown;  ///< the call that makes the shown launch
    double progress = 1;               ///< of the time cursor, through that launch
    std::size_t chosen = 0;
    u64 moment = 0;  ///< at which the memories are shown
    std::vector<ArrayState> memories;
    std::size_t array_rows = 1;

    // The part of the run that the rows show.
    u64 from = 0, to = 1;
    std::vector<std::size_t> calls, tasks;
    std::vector<u32> streams;   ///< that have work at any time, in order
    std::vector<Slice> slices;  ///< none where it is all of it

    const Call& call() const { return program->calls[chosen]; }
    const CallTiming& timing() const { return schedule->calls[chosen]; }
};

using Hotspots = std::vector<Hotspot>;

// host_part.cpp
/// Sets the story's part of the run, around its moment.
void choose_part(Story& story);
/// The whole run, with that part framed. Its name takes the first `gutter` pixels.
void draw_strip(Drawing& drawing, const Style& style, Rect area, float gutter, const Story& story, Hotspots& hotspots);

// host_rows.cpp
/// The height that the rows need if each is `row` units high.
float rows_height(const Story& story, const Style& style, float row);
void draw_rows(Drawing& drawing, const Style& style, Rect area, const Story& story, Hotspots& hotspots);
Colour colour_of(GpuEngine unit, const picture::Theme& theme);

// host_memories.cpp
/// The most arrays that one side has at once, up to a limit, so that the layout holds still from call to call.
std::size_t array_rows_of(const Program& program);
float memories_height(const Story& story, const Style& style, float row);
void draw_memories(Drawing& drawing, const Style& style, Rect area, const Story& story, Hotspots& hotspots);

// host_words.cpp
/// "35 µs", "12.5 ms".
std::string duration_text(u64 nanoseconds);
std::string stream_text(u32 stream);
/// What a call does and who waits for it, or what is wrong with it.
std::string account_of(const Story& story, std::size_t call);
/// A click on it chooses the call, and shows it if it is a launch.
Hotspot hotspot_of(const Story& story, std::size_t call, Rect rect);
/// Whether choosing the call can show its launch.
bool can_show(const run::Frame& frame, const Call& call);

}  // namespace host
}  // namespace gridlens::views
