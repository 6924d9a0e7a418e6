// The command line.
#pragma once

#include <chrono>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "app/native/launch_options.h"

namespace gridlens::cli {

/// Where progress is shown, and the clock by which it is measured.
struct Terminal {
    using Time = std::chrono::steady_clock::time_point;

    int descriptor = -1;  ///< nothing is written to one that is not a terminal
    std::function<Time()> now = [] { return std::chrono::steady_clock::now(); };
    std::chrono::milliseconds interval{250};  ///< between two looks at the work
};

/// What the command line needs from the window and the terminal, which it does not otherwise know.
struct Desktop {
    std::function<void(const native::LaunchOptions&)> open_window;
    std::function<native::Graphics()> probe;
    Terminal terminal;
};

/// `arguments` are those after the program's name. Gives the exit status; it throws nothing.
int run(const std::vector<std::string>& arguments, const Desktop& desktop, std::ostream& out, std::ostream& err);

}  // namespace gridlens::cli
