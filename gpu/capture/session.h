// The state of the modelled GPU while a program runs, and the services that change it.
#pragma once

#include <deque>
#include <set>

#include "gpu/capture/allocations.h"
#include "gpu/capture/child.h"
#include "gpu/capture/line_table.h"
#include "gpu/capture/pointer_types.h"
#include "gpu/model/host_program.h"

namespace gridlens::capture {

/// A runtime call fails.
struct CallFailed {
    Code code = Code::InvalidValue;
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
    std::vector<Allocation*> named_variables;
};

struct Kernel {
    std::size_t module = 0;
    std::string entry;
    std::optional<u64> allowed_shared;  ///< dynamic bytes, where the program has set a limit
};

struct Symbol {
    std::size_t module = 0;
    std::string name;
    Allocation* allocation = nullptr;  ///< once the module is loaded
};

/// Pages that a GPU would still be writing, since the program has not waited for it.
struct Guard {
    HostBytes pages;
    std::string writer;  ///< "add on line 20"
};

/// What is kept for the host's timeline.
struct HostLog {
    model::host::Program program;
    model::host::Call call;            ///< the one being served
    std::vector<Allocation*> watched;  ///< managed memory whose use by host code is seen
    std::map<u64, u32> pageable;       ///< the arrays of the program's own, by address
    u64 uses = 0;
    bool has_unwatched = false, is_cut_short = false;
};

struct Session {
    Session(const compile::Executable& built, const RunOptions& run_options, Control& run_control);

    const compile::Executable& executable;
    const RunOptions& options;
    Control& control;
    LineTable lines;
    Child child;
    Capture capture;

    Allocations allocations;
    std::deque<Module> modules;  ///< beside capture.code
    std::map<u64, Kernel> kernels;
    std::map<u64, Symbol> symbols;
    std::map<std::string, std::optional<u32>> user_files;  ///< by the path in debug information

    Call call;                             ///< the one being served
    Code sticky = Code::Success;           ///< how a kernel failed, which every later call then answers
    std::string held_output, held_errors;  ///< of kernels, until a call waits for them
    u64 nanoseconds = 0;
    std::map<const Allocation*, Guard> guards;
    HostLog log;

    std::set<const void*> kept;  ///< the stores that launches hold
    u64 kept_bytes = 0;
    std::vector<LaunchSummary> stopped;                        ///< the first launch that did not run to its end
    std::set<std::tuple<FindingKind, std::string, u32>> seen;  ///< kinds of finding, by array and line
};

using Values = std::array<u64, 3>;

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

// memory.cpp
Values serve(Session& session, const Allocate& ask);
Values serve(Session& session, const Release& ask);
Values serve(Session& session, const Describe& ask);
Values serve(Session& session, const ResetDevice& ask);

// copies.cpp
Values serve(Session& session, const CopyBytes& ask);
Values serve(Session& session, const FillBytes& ask);

// launch.cpp
Values serve(Session& session, const RunKernel& ask);

// guards.cpp
/// The call that is being served returns before a GPU would have written these bytes of managed or pinned memory.
void expect_wait(Session& session, const Allocation& allocation, u64 first, u64 bytes);
/// They are off while Gridlens itself uses the program's memory.
void set_guards(Session& session, bool on);
Values serve(Session& session, const Touch& ask);

// host_log.cpp
/// Gives memory in the program to an allocation that host code can reach. False if there is no room.
bool map_in_program(Session& session, Allocation& allocation);
/// Before a call is served, and after it; `listed` is its number among the capture's calls.
void open_log_entry(Session& session, const Request& request);
void close_log_entry(Session& session, const Request& request, std::optional<std::size_t> listed);
/// These add to what the call that is being served uses. `rows` lie in `allocation`, or else in pageable memory.
void log_use(Session& session, Allocation& allocation, bool writes);
void log_rows(Session& session, Allocation* allocation, Rows rows, Extent extent, bool writes);
void log_buffer(Session& session, Allocation& allocation, const Job& job, const Record& record, std::size_t buffer);
void finish_log(Session& session);
Values serve(Session& session, const Prefetch& ask);
Values serve(Session& session, const Leave& ask);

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

}  // namespace gridlens::capture
