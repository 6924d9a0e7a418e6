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

/// Waits briefly for output, and says whether there was any. At the end of it, it closes `from`.
bool read_some(Descriptor& from, std::string& text) {
    pollfd wanted = {from.number(), POLLIN, 0};
    if (::poll(&wanted, 1, from.number() < 0 ? 1 : 10) <= 0) return false;
    std::array<char, 4096> chunk{};
    const ssize_t got = ::read(from.number(), chunk.data(), chunk.size());
    if (got == 0) from = Descriptor();
    if (got > 0 && text.size() < most_output) text.append(chunk.data(), static_cast<std::size_t>(got));
    return got > 0;
}

}  // namespace

Descriptor::~Descriptor() {
    if (number_ >= 0) ::close(number_);
}

Pipe::Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw Unsupported(fmt::format("cannot make a pipe: {}", std::generic_category().message(errno)));
    }
    out = Descriptor(ends[0]);
    in = Descriptor(ends[1]);
}

Process::Process(Command command, std::span<const Handover> descriptors, bool shares_terminal)
    : leads_group_(!shares_terminal) {
    const std::string name = command.arguments.at(0);
    // posix_spawn can change folder only since glibc 2.29, which is newer than the one that Gridlens builds with.
    if (!command.folder.empty()) {
        command.arguments.insert(command.arguments.begin(), {"/usr/bin/env", "-C", command.folder.string()});
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const auto& [ours, theirs] : descriptors) {
        if (ours >= 0) posix_spawn_file_actions_adddup2(&actions, ours, theirs);
        if (ours < 0) posix_spawn_file_actions_addopen(&actions, theirs, "/dev/null", O_RDWR, 0);
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    constexpr short plain = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF, leading = plain | POSIX_SPAWN_SETPGROUP;
    posix_spawnattr_setflags(&attributes, leads_group_ ? leading : plain);
    const int code = ::posix_spawn(&id_, command.arguments[0].c_str(), &actions, &attributes,
                                   pointers_to(command.arguments).data(), pointers_to(command.environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (code != 0) throw Unsupported(fmt::format("cannot start {}: {}", name, std::generic_category().message(code)));
}

Process::~Process() {
    // Until it is reaped its number cannot be reused, so this reaches no stranger.
    if (leads_group_) ::kill(-id_, SIGKILL);
    ::kill(id_, SIGKILL);
    while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
}

std::optional<Process::End> Process::end() const {
    siginfo_t info{};
    if (::waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
        // Where SIGCHLD is ignored the status is lost, and the caller judges by what the program left.
        return errno == ECHILD ? std::optional(End{}) : std::nullopt;
    }
    if (info.si_pid == 0) return std::nullopt;
    return info.si_code == CLD_EXITED ? End{info.si_status} : End{128 + info.si_status, info.si_status};
}

Outcome run_process(const Command& command, Control& control) {
    control.throw_if_cancelled();
    const auto deadline = std::chrono::steady_clock::now() + command.time_limit;
    Pipe pipe;
    const std::array<Handover, 3> descriptors = {
        {{pipe.in.number(), STDOUT_FILENO}, {pipe.in.number(), STDERR_FILENO}, {-1, STDIN_FILENO}}};
    const Process process(command, descriptors);
    pipe.in = Descriptor();
    for (std::string output;;) {
        // The status is read first, so that nothing written just before the end is missed.
        const auto end = process.end();
        if (!read_some(pipe.out, output) && end) return {end->status, output};
        control.throw_if_cancelled();
        if (std::chrono::steady_clock::now() > deadline) {
            throw Unsupported(fmt::format("{} was stopped at Gridlens's limit of {}.",
                                          std::filesystem::path(command.arguments[0]).filename().string(),
                                          counted(command.time_limit.count(), "second")));
        }
    }
}

}  // namespace gridlens::compile
