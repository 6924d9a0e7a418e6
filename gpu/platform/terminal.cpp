#include "gpu/platform/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "gpu/platform/files.h"

namespace gridlens::terminal {

bool understands_commands(int descriptor) { return ::isatty(descriptor) != 0 && environment("TERM") != "dumb"; }

bool is_in_background(int descriptor) {
    const pid_t foreground = ::tcgetpgrp(descriptor);
    return foreground > 0 && foreground != ::getpgrp();
}

std::size_t columns_of(int descriptor) {
    winsize size = {};
    return ::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

bool write_at_once(int descriptor, std::string_view text) { return ::write(descriptor, text.data(), text.size()) >= 0; }

}  // namespace gridlens::terminal
