// Runs another program, with no shell in between. Nothing that it starts outlives it.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "gpu/base/control.h"
#include "gpu/base/numbers.h"
#include "gpu/platform/confinement.h"

namespace gridlens {

struct Command {
    std::vector<std::string> arguments;    ///< the program's path comes first
    std::vector<std::string> environment;  ///< "NAME=value": all that it gets
    std::filesystem::path folder;          ///< where it runs; empty for the current one
    std::chrono::seconds time_limit{120};  ///< for Process::time_used()
    u64 most_bytes = 0;  ///< of memory, and of files in its folder, with all that it starts; 0 for no limit
    std::optional<Confinement> confinement;
};

/// An open file, pipe or socket, closed with this object.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor();

    /// -1 if there is none.
    int number() const { return number_; }

private:
    int number_;
};

struct Pipe {
    Pipe();
    Descriptor out, in;  ///< what is written to `in` comes out of `out`
};

/// One of our descriptors, or -1 for /dev/null, and the number under which a process gets it.
struct Handover {
    int ours = -1, theirs = -1;
};

/// A running program, ended with this object.
class Process {
public:
    /// It leads a group of its own, so that the programs it starts are ended with it; unless it is to read from our
    /// terminal, which only our group may. Throws Unsupported if it cannot be started.
    Process(Command command, std::span<const Handover> descriptors, bool shares_terminal = false);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    pid_t id() const { return id_; }

    // These are about it and its group, and are measured ten times a second at most.
    /// If it is confined or has a limit of bytes, the files that it has added to its folder count too.
    u64 memory_bytes();
    /// How long it has run, without the time that it has waited for a processor.
    std::chrono::nanoseconds time_used();

    struct End {
        int status = 0;  ///< its exit status, or 128 plus the signal
        int signal = 0;  ///< that ended it; 0 if it exited
    };
    /// None while it runs.
    std::optional<End> end() const;

private:
    void measure();

    pid_t id_ = 0;
    bool leads_group_;
    std::chrono::steady_clock::time_point started_at_ = std::chrono::steady_clock::now(), measured_at_ = started_at_;
    std::chrono::nanoseconds processor_time_{}, slept_{};
    std::filesystem::path own_folder_;  ///< empty if its files do not count
    u64 given_bytes_ = 0, memory_bytes_ = 0;
};

struct Outcome {
    int status = 0;      ///< its exit status, or 128 plus the signal that ended it
    std::string output;  ///< the start of stdout and stderr, mixed
};

/// Throws Cancelled, or Unsupported if the program cannot be started or passes a limit. One that prints without end is
/// stopped, and counts as killed.
Outcome run_process(const Command& command, Control& control);

}  // namespace gridlens
