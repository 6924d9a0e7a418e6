// Runs another program to its end, with no shell in between. Nothing that it starts outlives the call.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "gpu/core/control.h"

namespace gridlens::compile {

struct Command {
    std::vector<std::string> arguments;    ///< the program's path comes first
    std::vector<std::string> environment;  ///< "NAME=value": all that it gets
    std::filesystem::path folder;          ///< where it runs; empty for the current one
    std::chrono::seconds time_limit{120};
};

struct Outcome {
    int status = 0;      ///< its exit status, or 128 plus the signal that ended it
    std::string output;  ///< the start of stdout and stderr, mixed
};

/// Throws Cancelled, or Unsupported if the program cannot be started or passes the time limit.
Outcome run_process(const Command& command, Control& control);

}  // namespace gridlens::compile
