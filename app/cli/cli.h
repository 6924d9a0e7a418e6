// The command line.
#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "app/native/launch_options.h"

namespace gridlens::cli {

/// What the command line needs from the window, which it does not otherwise know.
struct Desktop {
    std::function<void(const native::LaunchOptions&)> open_window;
    std::function<native::Graphics()> probe;
};

/// `arguments` are those after the program's name. Gives the exit status; it throws nothing.
int run(const std::vector<std::string>& arguments, const Desktop& desktop, std::ostream& out, std::ostream& err);

}  // namespace gridlens::cli
