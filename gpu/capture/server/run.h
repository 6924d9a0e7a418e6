// Builds a user's whole program against the stand-in runtime, and runs it in a child process, with its kernels in the
// simulator. That is native code, with the user's rights unless it is confined: call this only when asked to.
#pragma once

#include <chrono>
#include <functional>

#include "gpu/capture/format/capture.h"
#include "gpu/compile/executable.h"
#include "gpu/model/occupancy.h"

namespace gridlens::capture {

/// A launch that an engine begins to run.
struct RunningLaunch {
    std::string kernel;
    std::string left_because;  ///< why RunOptions::other_engine has left it to the simulator; may be empty
    /// Whether the program can print nothing before the launch ends. Any thread may ask until then.
    std::function<bool()> program_waits;
};

struct RunOptions {
    std::vector<std::string> arguments;
    std::filesystem::path folder;  ///< where the program runs; empty for the current one

    /// The program's stdin, with which its output is collected. With none, the program shares our stdin, stdout and
    /// stderr.
    std::optional<std::string> input;
    /// What the program may reach besides itself and its libraries. It then gets only harmless environment variables.
    std::optional<Confinement> confinement;

    /// The processor time of the program's own code, and the time that it sleeps, unless it reads from a terminal.
    std::chrono::milliseconds host_time = std::chrono::seconds(30);
    /// A limit on that time and Gridlens's own processor time together.
    std::optional<std::chrono::milliseconds> total_time;
    /// The simulator keeps to the calling thread, and only that thread's time counts, so runs may go on side by side.
    bool one_thread = false;
    /// The memory that the program may use, with the device memory that it fills; 0 for half of this computer's.
    u64 memory_limit = 0;
    std::optional<u64> loop_budget;  ///< as in Job
    /// The memory for launches' starting states. Launches past it are listed and checked, but cannot be shown.
    /// With all else that it needs, a process then saves or opens the capture within 512 MiB.
    u64 kept_bytes = u64{448} << 20;
    /// False runs every launch, also one that only repeats an earlier one. The capture is the same.
    bool reuses_launches = true;

    /// Is offered each launch before the simulator, and may give its record. For a launch that it should take but
    /// cannot, it throws Unsupported with the reason, which becomes a note.
    std::function<std::optional<Record>(const Job&, Control&)> other_engine;
    /// What this returns is held until the engine has ended.
    std::function<std::shared_ptr<void>(RunningLaunch)> on_launch;

    model::GpuModel gpu;  ///< whose times the program's clocks and events estimate; it changes nothing else
};

inline constexpr std::size_t most_launches = 100'000, most_calls = 300'000;
inline constexpr std::size_t most_collected_bytes = std::size_t{16} << 20;

/// Throws CompileError, or Unsupported, by name, for a program that needs what Gridlens lacks.
std::unique_ptr<compile::Executable> build_program(const compile::Project& project, Control& control);

/// However the program ends, cancelling included, the capture has what happened up to there.
Capture run_program(const compile::Executable& executable, const RunOptions& options, Control& control);

}  // namespace gridlens::capture
