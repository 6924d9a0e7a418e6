// What the host's timeline needs of each call: its stream and event, and the bytes that it reads and writes.
#pragma once

#include "gpu/capture/server/call_log.h"
#include "gpu/capture/server/program_clock.h"
#include "gpu/capture/server/reach.h"
#include "gpu/model/host_races.h"

namespace gridlens::capture {

class TimelineLog {
public:
    TimelineLog(const CallLog& calls, const model::GpuModel& gpu, const compile::Executable& executable,
                Control& control)
        : calls_(calls), clock_(program_, gpu, executable, control) {}

    model::host::Call entry;           ///< of the current call
    model::host::Footprint footprint;  ///< of the current call

    const model::host::Program& program() const { return program_; }
    /// It gets each entry, also those for which there is no room.
    ProgramClock& clock() { return clock_; }
    /// How many entries there have been, counting those for which there was no room.
    std::size_t entries() const { return entries_; }
    /// The allocation's number among the program's arrays, and the way back to where that array was allocated.
    u32 array_of(Allocation& allocation);
    FileLine made_at(u32 array) const { return made_.contains(array) ? made_.at(array) : FileLine(); }

    /// open_entry() comes before a call is served, and describe_entry() after, to say what the call did.
    void open_entry(const Request& request);
    void describe_entry();
    void add_entry(model::host::Call call);

    // The functions below add to what the current call uses.
    void add_whole(Allocation& allocation, bool writes);
    /// `rows` lie in `allocation`, or in pageable memory if that is null.
    void add_rows(Allocation* allocation, Rows rows, Extent extent, bool writes);
    void add_buffer(const FinishedLaunch& launch, std::size_t buffer);
    void add_variable(Allocation& variable, bool changed);

    void move_into(Capture& capture);

private:
    model::host::Use pageable_use(u64 address, u64 bytes, bool writes);

    const CallLog& calls_;
    model::host::Program program_;
    ProgramClock clock_;
    std::map<u64, u32> pageable_;   ///< the arrays of the program's own, by address
    std::map<u32, FileLine> made_;  ///< where each of the other arrays was allocated
    std::size_t entries_ = 0;
    u64 uses_ = 0;
    bool is_cut_short_ = false;
};

}  // namespace gridlens::capture
