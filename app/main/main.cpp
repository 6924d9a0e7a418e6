#include <csignal>
#include <cstdio>
#include <iostream>

#include "app/cli/cli.h"
#include "app/ui/window.h"

int main(int argc, char** argv) {
    // A write that fails must come back as an error that can be reported, and not end the program.
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN);
    return gridlens::cli::run({argv + 1, argv + argc},
                              {gridlens::ui::open_window, gridlens::ui::probe_graphics, {::fileno(stderr)}}, std::cout,
                              std::cerr);
}
