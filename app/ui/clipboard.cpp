#include "app/ui/clipboard.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <string>
#include <vector>

#include "gpu/platform/files.h"
#include "gpu/platform/installation.h"

namespace gridlens::ui {
namespace {

/// Both helpers read their input, leave a process behind to serve it, and exit.
bool feed(std::vector<std::string> words, std::string_view input) {
    std::array<int, 2> pipe{};
    if (::pipe2(pipe.data(), O_CLOEXEC) != 0) return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, pipe[0], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    std::vector<char*> arguments(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
    pid_t child = 0;
    const bool started = ::posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    ::close(pipe[0]);
    while (started && !input.empty()) {
        const ssize_t written = ::write(pipe[1], input.data(), input.size());
        if (written < 0) break;
        input.remove_prefix(written);
    }
    ::close(pipe[1]);
    int status = 0;
    return started && ::waitpid(child, &status, 0) == child && status == 0 && input.empty();
}

}  // namespace

bool copy_png(std::string_view png) {
    // WSL does not pass a PNG on to Windows, where the slides are.
    if (!environment("WSL_DISTRO_NAME").empty()) return false;
    if (!environment("WAYLAND_DISPLAY").empty() && feed({"wl-copy", "--type", "image/png"}, png)) return true;
    const std::filesystem::path xclip =
        installed_tool("xclip").value_or(is_program(GRIDLENS_XCLIP) ? GRIDLENS_XCLIP : "xclip");
    return feed({xclip, "-selection", "clipboard", "-target", "image/png"}, png);
}

}  // namespace gridlens::ui
