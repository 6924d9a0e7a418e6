// Runs another program, with no shell in between. Nothing that the program starts outlives it.
//
// This does not use reproc, which was tried. reproc makes no process group, so a killed compiler leaves its children
// running. Its fork mode, the only place to confine a child, first closes the descriptors that the child must be
// handed. It cannot tell a crash from an exit status above 128, and it sees the end of a program only once that
// program's children have ended too. It also forks, which took 20 ms in a process of 500 MB, against 0.6 ms for vfork.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpu/base/control.h"
#include "gpu/base/numbers.h"
#include "gpu/platform/confinement.h"
#include "gpu/platform/descriptor.h"

namespace gridlens {

bool is_program(const std::filesystem::path& path);

/// Empty if no absolute folder of $PATH has the program.
std::filesystem::path program_on_path(std::string_view name);

/// A program that was installed with Gridlens. `cmake --install` puts such programs in PREFIX/lib/gridlens/runtime/bin,
/// and a conda package puts them beside the running program.
std::optional<std::filesystem::path> installed_tool(std::string_view name);

struct Command {
    std::vector<std::string> arguments;    ///< the program's path comes first
    std::vector<std::string> environment;  ///< "NAME=value": all that the program gets
    std::filesystem::path folder;          ///< where the program runs; empty for the current one
    std::chrono::seconds time_limit{120};  ///< for Process::time_used()
    u64 most_bytes = 0;  ///< of memory, and of files in its folder, with all that it starts; 0 for no limit
    std::optional<Confinement> confinement;
    std::string name;  ///< what the program finds in argv[0]; empty for its path
};

/// This process's variables, as Command::environment takes them.
std::vector<std::string> own_environment();

struct Pipe {
    Pipe();
    Descriptor out, in;  ///< what is written to `in` comes out of `out`
};

/// One of our descriptors, or -1 for /dev/null, and the number under which a process gets it.
struct Handover {
    int ours = -1, theirs = -1;
};

/// What the kernel says of a process, or of one of its threads.
struct ProcessState {
    bool is_asleep = false;                      ///< waiting for something other than a processor or the disk
    std::chrono::milliseconds processor_time{};  ///< with that of the children that have been waited for
    u64 resident_bytes = 0;
};

/// `folder` is /proc/PID or /proc/PID/task/TID. None if the process has gone.
std::optional<ProcessState> process_state(const std::filesystem::path& folder);

/// A running program, ended with this object.
class Process {
public:
    /// The program leads a group of its own, so that the programs it starts are ended with it. With `shares_terminal`
    /// it stays in our group, which alone may read from our terminal. Throws Unsupported if it cannot be started.
    Process(Command command, std::span<const Handover> descriptors, bool shares_terminal = false);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    pid_t id() const { return id_; }

    // The next two cover the program and its group, and are measured ten times a second at most.
    /// If the program is confined or has a limit of bytes, the files that it has added to its folder count too.
    u64 memory_bytes();
    /// How long the program has run, without the time that it has waited for a processor.
    std::chrono::nanoseconds time_used();

    struct End {
        int status = 0;  ///< the exit status, or 128 plus the signal
        int signal = 0;  ///< that ended the program; 0 if it exited
    };
    /// None while the program runs.
    std::optional<End> end() const;

private:
    void measure();

    pid_t id_ = 0;
    bool leads_group_;
    std::chrono::steady_clock::time_point started_at_ = std::chrono::steady_clock::now(), measured_at_ = started_at_;
    std::chrono::nanoseconds processor_time_{}, slept_{};
    std::filesystem::path own_folder_;  ///< empty if no files count as memory
    u64 given_bytes_ = 0, memory_bytes_ = 0;
};

struct ProcessResult {
    int status = 0;      ///< the exit status, or 128 plus the signal that ended the program
    std::string output;  ///< the start of stdout and stderr, mixed
};

/// Throws Cancelled, or Unsupported if the program cannot be started or passes a limit. One that prints without end is
/// stopped, and counts as killed.
ProcessResult run_process(const Command& command, Control& control);

/// Runs a helper such as xclip with `input` as its stdin, and says whether it ended with status 0 within a few seconds.
/// The first argument is its path. What the helper starts is left running. Throws Unsupported if it cannot be started.
bool feed_process(std::vector<std::string> arguments, std::string_view input);

}  // namespace gridlens
