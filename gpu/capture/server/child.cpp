#include "gpu/capture/server/child.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <ctime>
#include <fstream>
#include <thread>

#include "gpu/base/text.h"
#include "gpu/compile/nvcc.h"
#include "gpu/platform/files.h"

namespace gridlens::capture {
namespace {

std::filesystem::path input_path(const std::filesystem::path& program) {
    return program.parent_path() / "gridlens_input";
}

void confine(Command& command, Confinement confinement) {
    const std::filesystem::path program = command.arguments[0];
    const std::vector<std::filesystem::path> folders = toolchain_folders(compile::required_nvcc("the program"));
    confinement.readable.insert(confinement.readable.end(), folders.begin(), folders.end());
    confinement.readable.insert(confinement.readable.end(), {program, input_path(program)});
    std::erase_if(command.environment, [](std::string_view variable) {
        constexpr std::array harmless = {"LANG=", "LC_", "TZ=", "OMP_", "LD_LIBRARY_PATH="};
        return std::ranges::none_of(harmless, [&](const char* start) { return variable.starts_with(start); });
    });
    for (const char* name : {"HOME=", "PWD=", "TMPDIR="})
        command.environment.push_back(name + confinement.writable.string());
    command.environment.emplace_back("PATH=/usr/bin:/bin");
    command.confinement = std::move(confinement);
}

Descriptor without_waiting(Descriptor descriptor) {
    ::fcntl(descriptor.number(), F_SETFL, O_NONBLOCK);
    return descriptor;
}

u64 installed_bytes() { return static_cast<u64>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE)); }

bool would_wait() { return errno == EAGAIN || errno == EINTR; }

constexpr std::chrono::milliseconds between_samples{20};

std::chrono::nanoseconds time_on(clockid_t clock) {
    timespec time = {};
    ::clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

bool is_asleep(const std::filesystem::path& thread) {
    const auto state = process_state(thread);
    return state && state->is_asleep;
}

/// Whether the thread waits for a lock or a condition with no timeout, as the idle threads of OpenMP do.
bool waits_for_another_thread(const std::filesystem::path& thread) {
    // The file has the number of the thread's system call, and then its arguments.
    std::ifstream call(thread / "syscall");
    std::string number, timeout;
    call >> number >> timeout >> timeout >> timeout >> timeout;
    return number == std::to_string(SYS_futex) && timeout == "0x0";
}

}  // namespace

/// Counts, on a thread of its own, the program's processor time, the time that it sleeps while Gridlens has nothing to
/// do for it, and Gridlens's processor time. Waiting for a processor does not count, so a busy computer stops no
/// program sooner. Make the timer on the thread that serves the program.
class Child::Timer {
public:
    /// Sleep is free for a program that may be waiting for a person.
    Timer(pid_t program, const RunOptions& options, bool sleep_is_free, Control& outer)
        : program_(program), options_(options), sleep_is_free_(sleep_is_free), control_(&outer, {0, 1}) {
        if (::clock_getcpuclockid(program, &program_clock_) != 0 ||
            ::pthread_getcpuclockid(::pthread_self(), &server_clock_) != 0)
            throw Unsupported("cannot measure the program's processor time");
        if (options.one_thread) gridlens_clock_ = server_clock_;
        gridlens_start_ = time_on(gridlens_clock_);
        watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
    }

    /// The control is cancelled when the outer control is, and when a limit is reached.
    Control& control() { return control_; }

    /// The limit that has been reached; null if none has.
    const std::chrono::milliseconds* reached() const { return reached_; }

    /// Whether the serving thread is waiting for the program.
    void set_waiting(bool waiting) { waiting_ = waiting; }

private:
    // The threads are looked at one after another. The answer holds only if none has run, and so woken another,
    // meanwhile.
    bool nothing_can_run() const {
        const std::chrono::nanoseconds before = time_on(program_clock_) + time_on(server_clock_);
        if (!waiting_) return false;
        std::error_code gone;
        for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", program_), gone), end;
             thread != end; thread.increment(gone)) {
            if (!is_asleep(thread->path())) return false;
        }
        return is_asleep(fmt::format("/proc/self/task/{}", server_)) &&
               time_on(program_clock_) + time_on(server_clock_) == before;
    }

    void watch(const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any never_notified;
        std::chrono::nanoseconds slept{};
        while (!control_.cancelled() &&
               !never_notified.wait_for(lock, stop, between_samples, [&stop] { return stop.stop_requested(); })) {
            if (!sleep_is_free_ && nothing_can_run()) slept += between_samples;
            const std::chrono::nanoseconds host = time_on(program_clock_) + slept;
            if (host > options_.host_time) {
                reached_ = &options_.host_time;
            } else if (options_.total_time &&
                       host + (time_on(gridlens_clock_) - gridlens_start_) > *options_.total_time) {
                reached_ = &*options_.total_time;
            }
            if (reached_ != nullptr) control_.cancel();
        }
    }

    pid_t program_, server_ = static_cast<pid_t>(::syscall(SYS_gettid));
    clockid_t program_clock_ = 0, server_clock_ = 0, gridlens_clock_ = CLOCK_PROCESS_CPUTIME_ID;
    std::chrono::nanoseconds gridlens_start_{};
    const RunOptions& options_;
    bool sleep_is_free_;
    Control control_;
    std::atomic<bool> waiting_ = false;
    std::atomic<const std::chrono::milliseconds*> reached_ = nullptr;
    std::jthread watcher_;
};

bool Child::Collected::read_some() {
    std::array<char, 16384> chunk;
    const ssize_t got = from.number() < 0 ? 0 : ::read(from.number(), chunk.data(), chunk.size());
    if (got == 0) from = Descriptor();
    if (got > 0) text.append(chunk.data(), std::min<std::size_t>(got, most_collected_bytes - text.size()));
    return got > 0;
}

Child::Child(const compile::Executable& executable, const RunOptions& options, Control& control)
    : control_(control),
      memory_limit_(options.memory_limit != 0 ? options.memory_limit : installed_bytes() / 2),
      is_confined_(options.confinement.has_value()) {
    const std::filesystem::path program = executable.path();
    std::array<int, 2> ends{};
    const int names_sender = 1;
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0 ||
        ::setsockopt(ends[0], SOL_SOCKET, SO_PASSCRED, &names_sender, sizeof names_sender) != 0)
        throw Unsupported("cannot open a channel to the program: " + std::generic_category().message(errno));
    channel_ = without_waiting(Descriptor(ends[0]));
    const Descriptor theirs(ends[1]);
    Pipe crashes, output, errors;
    crashes_ = without_waiting(std::move(crashes.out));
    std::vector<Handover> descriptors = {{theirs.number(), channel_descriptor},
                                         {crashes.in.number(), crash_descriptor}};
    Descriptor input;
    if (options.input) {
        // The input is a file, so that the program can read as much or as little of it as it likes.
        write_file(input_path(program), *options.input);
        input = Descriptor(::open(input_path(program).c_str(), O_RDONLY | O_CLOEXEC));
        descriptors.insert(
            descriptors.begin(),
            {{input.number(), STDIN_FILENO}, {output.in.number(), STDOUT_FILENO}, {errors.in.number(), STDERR_FILENO}});
        collected_[0].from = without_waiting(std::move(output.out));
        collected_[1].from = without_waiting(std::move(errors.out));
    }
    Command command = {.arguments = {program.string()},
                       .environment = own_environment(),
                       .folder = options.folder,
                       .name = executable.name()};
    command.arguments.insert(command.arguments.end(), options.arguments.begin(), options.arguments.end());
    if (options.confinement) confine(command, *options.confinement);
    // Threads that spin while they wait would use more processor time on a busy computer.
    command.environment.emplace_back("OMP_WAIT_POLICY=passive");
    const bool at_terminal = !options.input && ::isatty(STDIN_FILENO) != 0;
    process_.emplace(std::move(command), descriptors, at_terminal);
    timer_ = std::make_unique<Timer>(process_->id(), options, at_terminal, control);
}

Child::~Child() = default;

Control& Child::control() { return timer_->control(); }

bool Child::only_waits() const {
    u32 others = 0;
    std::error_code gone;
    for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", process_->id()), gone), end;
         thread != end; thread.increment(gone)) {
        if (!waits_for_another_thread(thread->path())) ++others;
    }
    // That is the thread which has made the request.
    return others == 1;
}

bool Child::is_out_of_time() const { return timer_->reached() != nullptr; }

std::string Child::timeout_text(std::string_view place) const {
    return fmt::format(
        "Gridlens stopped the program{} at the timeout of {:g} s. The program may have an endless loop, or "
        "wait for input. If it only needs more time, raise --timeout.",
        place, std::chrono::duration<double>(*timer_->reached()).count());
}

void Child::wait_for(short events) {
    for (;;) {
        std::array<pollfd, 3> wanted = {{{channel_.number(), events, 0},
                                         {collected_[0].from.number(), POLLIN, 0},
                                         {collected_[1].from.number(), POLLIN, 0}}};
        timer_->set_waiting(true);
        ::poll(wanted.data(), wanted.size(), channel_.number() < 0 ? 1 : 20);
        timer_->set_waiting(false);
        for (std::size_t stream = 0; stream < collected_.size(); ++stream) {
            if (wanted[stream + 1].revents != 0) collected_[stream].read_some();
        }
        control_.throw_if_cancelled();
        if (is_out_of_time()) stop_hung();
        check_memory();
        if (wanted[0].revents != 0) return;
        if (const auto end = process_->end()) throw ProgramEnded{*end};
    }
}

void Child::check_memory(u64 held_bytes) {
    if (process_->memory_bytes() + held_bytes <= memory_limit_) return;
    ::kill(process_->id(), SIGKILL);
    throw Unsupported(fmt::format("The program has passed the limit of {} of memory{}. --memory-limit raises that.",
                                  byte_size(memory_limit_), is_confined_ ? " and files" : ""));
}

void Child::stop_hung() {
    ::kill(process_->id(), SIGXCPU);
    for (int waited = 0; waited < 200 && !process_->end(); ++waited)
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    throw ProgramEnded{{128 + SIGKILL, SIGKILL}, true};
}

// Once the channel is closed, all that is left is to wait for the program's end.
void Child::send(std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t sent = ::send(channel_.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (sent > 0) bytes = bytes.subspan(sent);
        if (sent < 0 && !would_wait()) channel_ = Descriptor();
        if (sent <= 0) wait_for(POLLOUT);
    }
}

void Child::receive(std::span<std::byte> into) {
    while (!into.empty()) {
        wait_for(POLLIN);
        iovec room = {into.data(), into.size()};
        // There is room for the sender alone, so the program cannot hand over a descriptor.
        alignas(cmsghdr) std::array<std::byte, CMSG_LEN(sizeof(ucred))> note{};
        msghdr message = {.msg_iov = &room, .msg_iovlen = 1, .msg_control = note.data(), .msg_controllen = note.size()};
        const ssize_t got = ::recvmsg(channel_.number(), &message, 0);
        std::memcpy(&sender_, &note[CMSG_LEN(0) + offsetof(ucred, pid)], sizeof sender_);
        if (got > 0) into = into.subspan(got);
        if (got == 0 || (got < 0 && !would_wait())) channel_ = Descriptor();
    }
}

void Child::direct(Directive::Kind kind, HostBytes bytes, const Answer& answer) {
    const Directive directive = {kind, bytes, answer};
    send(std::as_bytes(std::span(&directive, 1)));
}

Request Child::next_request() {
    Request request;
    receive(std::as_writable_bytes(std::span(&request, 1)));
    if (request.body.index() >= std::variant_size_v<RequestBody>)
        throw Unsupported("The program has overwritten the runtime's memory.");
    request.function.back() = '\0';
    // A program may fork before it uses the GPU.
    copies_directly_ = sender_ == process_->id();
    return request;
}

// After one failure, the rest of the request goes through the channel too, which keeps its reads and writes in order.
template <class Copy>
bool Child::copied_directly(const Copy& copy, u64 address, std::span<const std::byte> bytes) {
    if (!copies_directly_) return false;
    control().throw_if_cancelled();
    check_memory();
    const iovec own = {const_cast<std::byte*>(bytes.data()), bytes.size()};
    const iovec theirs = {std::bit_cast<void*>(address), bytes.size()};
    return copies_directly_ = copy(process_->id(), &own, 1, &theirs, 1, 0) == std::ssize(bytes);
}

void Child::read(u64 address, std::span<std::byte> into) {
    if (copied_directly(::process_vm_readv, address, into)) return;
    direct(Directive::Kind::Send, {address, into.size()});
    receive(into);
}

std::string Child::read_text(HostBytes bytes) {
    std::string text(bytes.bytes, '\0');
    read(bytes.address, std::as_writable_bytes(std::span(text)));
    return text;
}

void Child::write(u64 address, std::span<const std::byte> bytes) {
    if (copied_directly(::process_vm_writev, address, bytes)) return;
    direct(Directive::Kind::Receive, {address, bytes.size()});
    send(bytes);
}

std::vector<HostBytes> Child::used_pages(HostBytes bytes) {
    if (page_table_.number() < 0)
        page_table_ = Descriptor(::open(fmt::format("/proc/{}/pagemap", process_->id()).c_str(), O_RDONLY | O_CLOEXEC));
    const auto page = static_cast<u64>(::sysconf(_SC_PAGESIZE));
    std::vector<u64> entries(ceil_div(bytes.bytes, page));
    const ssize_t got = ::pread(page_table_.number(), entries.data(), entries.size() * sizeof(u64),
                                static_cast<off_t>(bytes.address / page * sizeof(u64)));
    entries.resize(std::max<ssize_t>(got, 0) / sizeof(u64));
    std::vector<HostBytes> runs;
    for (u64 number = 0; number < entries.size(); ++number) {
        if (entries[number] >> 62 == 0) continue;  // the bits for "present" and "swapped"
        if (runs.empty() || runs.back().address + runs.back().bytes != number * page) runs.push_back({number * page});
        runs.back().bytes += std::min(page, bytes.bytes - number * page);
    }
    return runs;
}

bool Child::map(HostBytes bytes) {
    direct(Directive::Kind::Map, bytes);
    std::byte mapped{};
    receive({&mapped, 1});
    return mapped != std::byte{};
}

void Child::print(int descriptor, std::string_view text) {
    if (text.empty()) return;
    direct(Directive::Kind::Print, {static_cast<u64>(descriptor), text.size()});
    send(std::as_bytes(std::span(text)));
}

std::optional<Crash> Child::crash() const {
    Crash crash;
    if (::read(crashes_.number(), &crash, sizeof crash) != sizeof crash) return std::nullopt;
    return crash;
}

std::pair<std::string, std::string> Child::take_output() {
    process_.reset();
    for (Collected& stream : collected_) {
        while (stream.text.size() < most_collected_bytes && stream.read_some()) continue;
    }
    return {std::move(collected_[0].text), std::move(collected_[1].text)};
}

}  // namespace gridlens::capture
