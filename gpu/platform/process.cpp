#include "gpu/platform/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <system_error>

#include "gpu/base/task.h"
#include "gpu/base/text.h"
#include "gpu/platform/files.h"
#include "gpu/platform/sandbox.h"

namespace gridlens {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t most_output = std::size_t{64} << 10;
constexpr u64 most_printed_bytes = u64{8} << 20;
constexpr std::chrono::milliseconds between_measures{100};

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    for (std::size_t at = 0; at < strings.size(); ++at) pointers[at] = strings[at].data();
    return pointers;
}

/// Waits briefly for output, and says how much there was. At the end of it, it closes `from`.
u64 read_some(Descriptor& from, std::string& text) {
    pollfd wanted = {from.number(), POLLIN, 0};
    if (::poll(&wanted, 1, from.number() < 0 ? 1 : 10) <= 0) return 0;
    std::array<char, 4096> chunk{};
    const ssize_t got = ::read(from.number(), chunk.data(), chunk.size());
    if (got == 0) from = Descriptor();
    if (got > 0 && text.size() < most_output) text.append(chunk.data(), static_cast<std::size_t>(got));
    return got > 0 ? static_cast<u64>(got) : 0;
}

u64 bytes_of_files_in(const fs::path& folder) {
    u64 total = 0;
    std::error_code error;
    for (fs::recursive_directory_iterator file(folder, error), end; file != end; file.increment(error)) {
        const u64 bytes = file->file_size(error);
        total += error ? 0 : bytes;
    }
    return total;
}

/// All that a child needs between its start and its exec, when it shares our memory and may not allocate.
struct ChildSetup {
    std::vector<char*> arguments, environment;
    const char* folder;
    std::span<const Handover> descriptors;
    bool leads_group;
    std::optional<Sandbox> sandbox;
    const char* program = arguments[0];
    volatile int error = 0;  ///< the child's errno, if it does not come to run the program
};

bool hand_over(const Handover& handover) {
    const int file = handover.ours >= 0 ? handover.ours : ::open("/dev/null", O_RDWR | O_CLOEXEC);
    return ::dup2(file, handover.theirs) >= 0 && ::fcntl(handover.theirs, F_SETFD, 0) == 0;
}

[[noreturn]] void become_program(ChildSetup& start) {
    for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    if ((!start.leads_group || ::setpgid(0, 0) == 0) && (*start.folder == '\0' || ::chdir(start.folder) == 0) &&
        (!start.sandbox || start.sandbox->enter()) && std::ranges::all_of(start.descriptors, hand_over) &&
        ::sigprocmask(SIG_SETMASK, &none, nullptr) == 0) {
        ::execve(start.program, start.arguments.data(), start.environment.data());
    }
    start.error = errno;
    ::_exit(127);
}

/// Does the work of posix_spawn, which cannot confine its child. No handler of ours may run in the child.
[[gnu::noinline]] pid_t spawn(ChildSetup& start) {
    sigset_t all, before;
    sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t id = ::vfork();  // NOLINT(bugprone-unsafe-functions)
    if (id == 0) become_program(start);
    if (id < 0) start.error = errno;
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return id;
}

}  // namespace

bool is_program(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
}

fs::path program_on_path(std::string_view name) {
    for (const fs::path folder : split(environment("PATH"), ':')) {
        if (folder.is_absolute() && is_program(folder / name)) return folder / name;
    }
    return {};
}

std::optional<fs::path> installed_tool(std::string_view name) {
    std::error_code ignored;
    const fs::path bin = fs::read_symlink("/proc/self/exe", ignored).parent_path();
    // The real path, because the link exists to get round one that the compiler cannot take.
    for (const fs::path& folder : {fs::canonical(bin / "../lib/gridlens/runtime/bin", ignored), bin}) {
        if (folder.is_absolute() && is_program(folder / name)) return folder / name;
    }
    return std::nullopt;
}

std::vector<std::string> own_environment() {
    std::vector<std::string> variables;
    for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
    return variables;
}

Pipe::Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        throw Unsupported(fmt::format("cannot make a pipe: {}", std::generic_category().message(errno)));
    out = Descriptor(ends[0]);
    in = Descriptor(ends[1]);
}

std::optional<ProcessState> process_state(const fs::path& folder) {
    std::string line;
    std::getline(std::ifstream(folder / "stat"), line, '\0');
    // proc(5) numbers the fields from 1. The second is a name in brackets, which may hold any character.
    constexpr std::size_t state = 3, user_time = 14, resident_pages = 24;
    const std::vector<std::string> fields = split(trimmed(std::string_view(line).substr(line.rfind(')') + 1)), ' ');
    if (fields.size() <= resident_pages - state) return std::nullopt;
    const auto number = [&fields](std::size_t field) {
        return std::strtoll(fields[field - state].c_str(), nullptr, 10);
    };
    const i64 ticks = number(user_time) + number(user_time + 1) + number(user_time + 2) + number(user_time + 3);
    return ProcessState{fields[0] != "R" && fields[0] != "D",
                        std::chrono::milliseconds(ticks * 1000 / ::sysconf(_SC_CLK_TCK)),
                        static_cast<u64>(number(resident_pages) * ::sysconf(_SC_PAGESIZE))};
}

Process::Process(Command command, std::span<const Handover> descriptors, bool shares_terminal)
    : leads_group_(!shares_terminal) {
    if (command.confinement || command.most_bytes != 0) own_folder_ = command.folder;
    given_bytes_ = bytes_of_files_in(own_folder_);
    ChildSetup start = {pointers_to(command.arguments), pointers_to(command.environment), command.folder.c_str(),
                        descriptors, leads_group_};
    if (!command.name.empty()) start.arguments[0] = command.name.data();
    if (command.confinement) start.sandbox.emplace(*command.confinement);
    id_ = spawn(start);
    if (start.error == 0) return;
    if (id_ > 0) ::waitpid(id_, nullptr, 0);
    throw Unsupported(
        fmt::format("cannot start {}: {}", command.arguments.at(0), std::generic_category().message(start.error)));
}

Process::~Process() {
    // Until the program is reaped, its number cannot be reused, so this reaches no stranger.
    if (leads_group_) ::kill(-id_, SIGKILL);
    ::kill(id_, SIGKILL);
    while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
}

void Process::measure() {
    const auto now = std::chrono::steady_clock::now();
    if (now - measured_at_ < between_measures) return;
    measured_at_ = now;
    memory_bytes_ = std::max(bytes_of_files_in(own_folder_), given_bytes_) - given_bytes_;
    processor_time_ = {};
    bool all_asleep = true;
    std::error_code error;
    for (fs::directory_iterator entry("/proc", error), end; entry != end; entry.increment(error)) {
        const auto id = static_cast<pid_t>(std::strtol(entry->path().filename().c_str(), nullptr, 10));
        if (id != id_ && (id <= 0 || !leads_group_ || ::getpgid(id) != id_)) continue;
        const ProcessState state = process_state(entry->path()).value_or(ProcessState());
        memory_bytes_ += state.resident_bytes;
        processor_time_ += state.processor_time;
        all_asleep &= state.is_asleep;
    }
    if (all_asleep) slept_ += between_measures;
}

u64 Process::memory_bytes() {
    measure();
    return memory_bytes_;
}

std::chrono::nanoseconds Process::time_used() {
    measure();
    return std::min<std::chrono::nanoseconds>(processor_time_ + slept_, measured_at_ - started_at_);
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

ProcessResult run_process(const Command& command, Control& control) {
    control.throw_if_cancelled();
    Pipe pipe;
    const std::array<Handover, 3> descriptors = {
        {{pipe.in.number(), STDOUT_FILENO}, {pipe.in.number(), STDERR_FILENO}, {-1, STDIN_FILENO}}};
    Process process(command, descriptors);
    pipe.in = Descriptor();
    const auto stopped_at = [&command](const std::string& limit) {
        return Unsupported(fmt::format("{} was stopped at Gridlens's limit of {}.",
                                       fs::path(command.arguments[0]).filename().string(), limit));
    };
    std::string output;
    for (u64 printed = 0; printed <= most_printed_bytes;) {
        // The status is read first, so that nothing written just before the end is missed.
        const auto end = process.end();
        const u64 got = read_some(pipe.out, output);
        if (got == 0 && end) return {end->status, output};
        printed += got;
        control.throw_if_cancelled();
        if (process.time_used() > command.time_limit) throw stopped_at(counted(command.time_limit.count(), "second"));
        if (command.most_bytes != 0 && process.memory_bytes() > command.most_bytes)
            throw stopped_at(byte_size(command.most_bytes) + " of memory and files");
    }
    return {128 + SIGKILL, output};
}

bool feed_process(std::vector<std::string> arguments, std::string_view input) {
    // A file in memory, unlike a pipe, takes all of the input before the helper reads any.
    const Descriptor file(::memfd_create("input", MFD_CLOEXEC));
    if (::pwrite(file.number(), input.data(), input.size(), 0) != std::ssize(input)) return false;
    const std::array<Handover, 3> descriptors = {
        {{file.number(), STDIN_FILENO}, {-1, STDOUT_FILENO}, {-1, STDERR_FILENO}}};
    const Process process({.arguments = std::move(arguments), .environment = own_environment()}, descriptors, true);
    for (const auto deadline = Clock::now() + std::chrono::seconds(10); Clock::now() < deadline;) {
        if (const auto end = process.end()) return end->status == 0;
        ::poll(nullptr, 0, 1);
    }
    return false;
}

}  // namespace gridlens
