#include "gpu/compile/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "gpu/core/text.h"

namespace gridlens::compile {
namespace {

constexpr std::size_t most_output = std::size_t{64} << 10;

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    for (std::size_t at = 0; at < strings.size(); ++at) pointers[at] = strings[at].data();
    return pointers;
}

/// A process that leads a group of its own, so that the programs it starts can be ended with it.
class Child {
public:
    explicit Child(Command command) {
        std::array<int, 2> ends{};
        int code = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? 0 : errno;
        if (code == 0) {
            code = spawn(command, ends[1]);
            ::close(ends[1]);
            output_ = ends[0];
            if (code != 0) ::close(output_);
        }
        if (code == 0) return;
        throw Unsupported(
            fmt::format("cannot start {}: {}", command.arguments.at(0), std::generic_category().message(code)));
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        // Until it is reaped its number cannot be reused, so this reaches no stranger.
        ::kill(-id_, SIGKILL);
        while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
        ::close(output_);
    }

    /// Waits briefly for output, and says whether there was any.
    bool read(std::string& text) {
        pollfd wanted = {at_end_ ? -1 : output_, POLLIN, 0};
        if (::poll(&wanted, 1, at_end_ ? 1 : 10) <= 0) return false;
        std::array<char, 4096> chunk{};
        const ssize_t got = ::read(output_, chunk.data(), chunk.size());
        at_end_ = got == 0;
        if (got > 0 && text.size() < most_output) text.append(chunk.data(), static_cast<std::size_t>(got));
        return got > 0;
    }

    /// None while it runs.
    std::optional<int> status() const {
        siginfo_t info{};
        if (::waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
            // Where SIGCHLD is ignored the status is lost, and the caller judges by what the program left.
            return errno == ECHILD ? std::optional(0) : std::nullopt;
        }
        if (info.si_pid == 0) return std::nullopt;
        return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
    }

private:
    int spawn(Command& command, int output) {
        // posix_spawn can change folder only since glibc 2.29, which is newer than the one that Gridlens builds with.
        if (!command.folder.empty()) {
            command.arguments.insert(command.arguments.begin(), {"/usr/bin/env", "-C", command.folder.string()});
        }
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        sigset_t signals;
        sigemptyset(&signals);
        posix_spawnattr_setsigmask(&attributes, &signals);
        sigfillset(&signals);
        posix_spawnattr_setsigdefault(&attributes, &signals);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
        const int code = ::posix_spawn(&id_, command.arguments.at(0).c_str(), &actions, &attributes,
                                       pointers_to(command.arguments).data(), pointers_to(command.environment).data());
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&actions);
        return code;
    }

    pid_t id_ = 0;
    int output_ = -1;
    bool at_end_ = false;
};

}  // namespace

Outcome run_process(const Command& command, Control& control) {
    control.throw_if_cancelled();
    const auto deadline = std::chrono::steady_clock::now() + command.time_limit;
    Child child(command);
    for (std::string output;;) {
        // The status is read first, so that nothing written just before the end is missed.
        const std::optional<int> status = child.status();
        if (!child.read(output) && status) return {*status, output};
        control.throw_if_cancelled();
        if (std::chrono::steady_clock::now() > deadline) {
            throw Unsupported(fmt::format("{} was stopped at Gridlens's limit of {}.",
                                          std::filesystem::path(command.arguments[0]).filename().string(),
                                          counted(command.time_limit.count(), "second")));
        }
    }
}

}  // namespace gridlens::compile
