// The state of the modelled GPU while a program runs, and the services that change it.
#pragma once

#include <deque>
#include <set>

#include "gpu/capture/server/allocations.h"
#include "gpu/capture/server/child.h"
#include "gpu/capture/server/line_table.h"
#include "gpu/capture/server/pointer_types.h"
#include "gpu/model/host_races.h"

namespace gridlens::capture {

/// A runtime call fails.
struct CallFailed {
    CudaError code = CudaError::InvalidValue;
    std::string reason;  ///< whole sentences; empty where a finding has been made already
};

/// One file's device code, or all that is relocatable.
struct Module {
    bool relocatable = false;
    std::map<std::string, u32> files;  ///< by kernel: the user's file that it is in
    /// By the user's file: its number in each PTX text.
    std::map<u32, std::vector<u32>> ptx_files;
    std::map<u32, std::size_t> units;  ///< by the user's file, once they are needed
    PointerTypes types;
    /// By their number in the module. Those that the host knows by name have an Allocation instead.
    std::vector<std::shared_ptr<const Store>> variables;
    std::vector<std::shared_ptr<const UnsetValues>> unset;  ///< likewise; it may be short
    std::vector<Allocation*> named_variables;
};

struct Kernel {
    std::size_t module = 0;
    std::string entry;
    std::optional<u64> allowed_shared;  ///< dynamic bytes, where the program has set a limit
    int carveout = -1;
};

struct Symbol {
    std::size_t module = 0;
    std::string name;
    Allocation* allocation = nullptr;  ///< once the module is loaded
};

/// What is kept for the host's timeline.
struct HostLog {
    model::host::Program program;
    model::host::Call call;            ///< the one being served
    model::host::Footprint footprint;  ///< of that call
    std::map<u64, u32> pageable;       ///< the arrays of the program's own, by address
    std::map<u32, FileLine> made;      ///< where each of the other arrays was allocated
    std::size_t entries = 0;           ///< counting those that were cut off
    u64 uses = 0;
    bool is_cut_short = false;
};

/// A launch that the host has not waited for.
struct UnfinishedLaunch {
    Job job;
    LaunchSummary summary;
    std::vector<std::optional<u32>> arrays;  ///< in the log, for each buffer and then each variable
    u64 bytes = 0;
};

/// A launch that cannot end, and the managed or pinned allocations that it may be waiting on, by their addresses.
struct StuckLaunch {
    std::size_t launch = 0;
    std::vector<u64> allocations;
};

/// A cudaEventElapsedTime that came too early, and the length of the log after it.
struct UnreadyTimer {
    FileLine where;
    u32 event = 0;
    std::size_t entries = 0;
    bool operator==(const UnreadyTimer&) const = default;
};

struct OrderState {
    model::host::RaceCheck races;
    std::deque<std::shared_ptr<const UnfinishedLaunch>> unfinished;
    /// By file, line, stream and event: the work that the latest query there found unfinished.
    std::map<std::array<u32, 4>, std::vector<std::size_t>> polls;
    std::set<std::pair<u32, std::size_t>> reported;  ///< races, by their array and their earlier call
    std::optional<UnreadyTimer> unready_timer;
    std::optional<StuckLaunch> stuck;
    u64 slept = 0;  ///< nanoseconds, since work was last queued
};

/// What to report if the host gets an unset value that a launch has stored.
struct StoredValue {
    ProgramFinding found;
    std::shared_ptr<const Job> job;  ///< null where launches are not kept
};

struct DeviceLimits {
    enum Limit : u8 { StackSize, PrintfFifoSize };
    std::array<u64, 7> values = {1024, 8'650'752, u64{8} << 20, 2, 2048, 64, 0};  ///< by cudaLimit
    bool has_printed = false;
};

using model::host::host_code_name;

struct Session {
    Session(const compile::Executable& built, const RunOptions& run_options, Control& run_control);

    const compile::Executable& executable;
    const RunOptions& options;
    LineTable lines;
    Child child;
    Control& control;  ///< it is also cancelled when the program's time is up
    Capture capture;

    Allocations allocations;
    std::deque<Module> modules;  ///< beside capture.code
    std::map<u64, Kernel> kernels;
    std::map<u64, Symbol> symbols;
    std::map<std::string, std::optional<u32>> user_files;  ///< by the path in debug information

    Call call;                              ///< the one being served
    CudaError sticky = CudaError::Success;  ///< how a kernel failed, which every later call then answers
    std::string held_output, held_errors;   ///< of kernels, until a call waits for them
    u64 nanoseconds = 0;
    DeviceLimits limits;
    HostLog log;
    OrderState order = {model::host::RaceCheck(log.program)};

    std::map<UnsetValues::Explanation, StoredValue> stored_values;
    std::vector<findings::Note> untouched_notes;  ///< beside a finding they would only echo it
    std::vector<findings::Note> unread_notes;     ///< they hold only if nothing else has gone wrong
    bool allocation_failed = false;               ///< so a null pointer needs no finding of its own
    /// A copy that has written over a pointer variable, which explains a later crash.
    std::optional<ProgramFinding> overwritten_pointer;

    std::set<std::tuple<u64, u32, u32, u32>> launched;  ///< kernels, with the sizes of their blocks
    std::set<const void*> kept;                         ///< the stores that launches hold
    u64 kept_bytes = 0;
    std::vector<LaunchSummary> stopped;                        ///< the first launch that did not run to its end
    std::set<std::tuple<FindingKind, std::string, u32>> seen;  ///< kinds of finding, by array and line
};

// modules.cpp
/// The number in the capture of the user's file that debug information means by `path`; none for any other file.
std::optional<u32> user_file(Session& session, const std::string& path);
/// The first of these places that is in a file of the user's.
FileLine user_line(Session& session, const Callers& callers);
Kernel& find_kernel(Session& session, u64 function);
/// Loads the kernel's module if need be, and gives its number in the capture.
std::size_t unit_of(Session& session, const Kernel& kernel);
void reset_variables(Session& session);
Values serve(Session& session, const AddCode& ask);
Values serve(Session& session, const AddKernel& ask);
Values serve(Session& session, const AddVariable& ask);
Values serve(Session& session, const FindSymbol& ask);
Values serve(Session& session, const FindKernel& ask);
Values serve(Session& session, const AllowShared& ask);
Values serve(Session& session, const PreferCarveout& ask);

// memory.cpp
/// Where a pointer's address was passed in place of the pointer: a space and a sentence on that. Otherwise empty.
std::string address_of_pointer_text(Session& session, u64 first_word);
Values serve(Session& session, const Allocate& ask);
Values serve(Session& session, const Release& ask);
Values serve(Session& session, const Describe& ask);
Values serve(Session& session, const ResetDevice& ask);

// copies.cpp
Values serve(Session& session, const CopyBytes& ask);
Values serve(Session& session, const FillBytes& ask);

// launch.cpp
Values serve(Session& session, const RunKernel& ask);

// limits.cpp
Values serve(Session& session, const UseLimit& ask);

// order.cpp
Values serve(Session& session, const Poll& ask);
Values serve(Session& session, const ReadTimer& ask);
Values serve(Session& session, const Sleep& ask);
Values serve(Session& session, const BeginCallback& ask);

// host_code.cpp
Values serve(Session& session, const UsedMemory& ask);

// host_log.cpp
/// The allocation's number among the log's arrays.
u32 logged_array(Session& session, Allocation& allocation);
/// Before a call is served; after it, to say what it did; and when `listed`, its number among the calls, is known.
void open_log_entry(Session& session, const Request& request);
void describe_log_entry(Session& session);
void close_log_entry(Session& session, std::optional<std::size_t> listed);
void add_log_entry(HostLog& log, model::host::Call call);
/// These add to what the call that is being served uses. `rows` lie in `allocation`, or else in pageable memory.
void log_use(Session& session, Allocation& allocation, bool writes);
void log_rows(Session& session, Allocation* allocation, Rows rows, Extent extent, bool writes);
void log_buffer(Session& session, Allocation& allocation, const Job& job, const Record& record, std::size_t buffer);
void log_variable(Session& session, Allocation& variable, bool changed);
void finish_log(Session& session);
Values serve(Session& session, const Prefetch& ask);

// run.cpp
/// What the kernels have printed appears.
void deliver_text(Session& session);

// unwritten.cpp
/// After a launch: which of its buffer's bytes have now been used.
void note_use(Allocation& allocation, const Job& job, const Record& record, std::size_t buffer);
/// And what that leaves of it. `kept` is the same job, if launches are kept.
void note_untouched(Session& session, Allocation& allocation, const Job& job, std::shared_ptr<const Job> kept,
                    const Record& record, std::size_t buffer);
/// The call that is being served copies these bytes of device memory elsewhere.
void note_copy_out(Allocation& allocation, u64 first, u64 bytes);
/// It has copied them to the host.
void check_result_is_set(Session& session, const Allocation& allocation);
/// At its free, or at the program's end.
void judge_unwritten(Session& session, const Allocation& allocation);

// ending.cpp
void explain_end(Session& session, const ProgramEnded& ended);
/// A fault of the host code, on the line and in the call that are being served.
void add_host_finding(Session& session, FindingKind kind, std::string title, std::string message,
                      const Allocation* about = nullptr);
void add_host_finding(Session& session, findings::Finding finding);

}  // namespace gridlens::capture
