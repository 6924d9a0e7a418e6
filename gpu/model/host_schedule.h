// When each call of a program returns, and when the GPU does its work. The order follows CUDA's documented rules; the
// durations are a model, whose constants are here and in kernel_time.cpp. Times are in nanoseconds from the start.
#pragma once

#include <map>
#include <memory>

#include "gpu/base/control.h"
#include "gpu/model/host_program.h"

namespace gridlens::model::host {

inline constexpr u64 call_time = 5000;         ///< the host's, in a call that allocates memory or gives the GPU work
inline constexpr u64 short_call_time = 1000;   ///< the host's, in any other call
inline constexpr u64 start_time = 2000;        ///< of a kernel or a copy, however small
inline constexpr u64 fault_time = 10000;       ///< for each page
inline constexpr u64 migration_time = 100000;  ///< to move any managed pages to the device, however few
inline constexpr double host_rate = 10;        ///< at which the host's own code goes through memory, in GB/s

/// What copies reach of the link's peak, in GB/s, and so in bytes a nanosecond.
inline double link_rate_of(const GpuModel& gpu) { return gpu.link_bytes_per_second / 1e9 * 0.75; }

enum class GpuEngine : u8 { ToDevice, ToHost, Sms, OnDevice };

/// A piece of the GPU's work.
struct Task {
    std::size_t call = 0;
    GpuEngine engine = GpuEngine::Sms;
    u64 start = 0, end = 0;
    u64 stalled = 0;      ///< how long before `start` a kernel began, and waited for its pages
    bool faults = false;  ///< it serves page faults, so no stream asked for it
};

/// The host is in the call from `start`, is blocked from `blocked`, and does work of its own from `resumed`.
struct CallTiming {
    u64 start = 0, blocked = 0, resumed = 0, end = 0;
    u64 begins = 0, done = 0;  ///< of what the call brings about, wherever that happens
    u64 pages = 0;             ///< that it moves
    std::optional<std::size_t> task;
};

enum class PageLocation : u8 { Nowhere, Host, Device };

/// Pages cross one after another. Those from nowhere are touched for the first time, and nothing crosses.
struct PageMove {
    std::size_t call = 0;
    u32 array = 0;
    u64 first = 0, end = 0;
    PageLocation from = PageLocation::Nowhere, to = PageLocation::Host;
    u64 begins = 0, done = 0;
};

struct Totals {
    u64 elapsed = 0, blocked = 0;
    u64 kernels = 0, transfers = 0;              ///< summed; transfers are all that crosses the link
    u64 overlap = 0;                             ///< the time in which the GPU does two things or more
    u64 bytes_to_device = 0, bytes_to_host = 0;  ///< by copies
    u64 pages_to_device = 0, pages_to_host = 0, faults = 0;
};

struct Schedule {
    std::vector<CallTiming> calls;
    std::vector<Task> tasks;  ///< in the order of their calls
    std::vector<PageMove> moves;
    std::map<std::size_t, std::string> mistakes;  ///< each Call::fault, by call
    Totals totals;
};

Schedule schedule_of(const Program& program, const GpuModel& gpu, Control& control);

class Scheduler;

/// Times the calls of a program while it runs, by the same rules. The host's own work takes no time here, because the
/// program measures that itself.
class LiveSchedule {
public:
    /// It reads only the program's arrays, which may grow meanwhile.
    LiveSchedule(const Program& program, const GpuModel& gpu);
    ~LiveSchedule();

    /// Moves the host's time forward to `time`, if it is not past that, and gives the host's time.
    u64 advance_host(u64 time);
    CallTiming add(const Call& call);

private:
    std::unique_ptr<Scheduler> scheduler_;
};

}  // namespace gridlens::model::host
