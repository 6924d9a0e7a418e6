#include "gpu/capture/server/child.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <thread>

#include "gpu/base/text.h"
#include "gpu/compile/nvcc.h"
#include "gpu/platform/files.h"

namespace gridlens::capture {
namespace {

std::filesystem::path input_path(const std::filesystem::path& program) {
    return program.parent_path() / "gridlens_input";
}

/// A file, so that the program can read as much or as little of it as it likes.
Descriptor input_file(const std::filesystem::path& program, std::string_view input) {
    const std::filesystem::path path = input_path(program);
    write_file(path, input);
    return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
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

}  // namespace

bool Child::Collected::read_some() {
    std::array<char, 16384> chunk;
    const ssize_t got = from.number() < 0 ? 0 : ::read(from.number(), chunk.data(), chunk.size());
    if (got == 0) from = Descriptor();
    if (got > 0) text.append(chunk.data(), std::min<std::size_t>(got, most_collected_bytes - text.size()));
    return got > 0;
}

Child::Child(const std::filesystem::path& program, const RunOptions& options, Control& control)
    : control_(control),
      memory_limit_(options.memory_limit != 0 ? options.memory_limit : installed_bytes() / 2),
      is_confined_(options.confinement.has_value()) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw Unsupported(
            fmt::format("cannot open a channel to the program: {}", std::generic_category().message(errno)));
    }
    channel_ = without_waiting(Descriptor(ends[0]));
    const Descriptor theirs(ends[1]);
    Pipe crashes, output, errors;
    crashes_ = without_waiting(std::move(crashes.out));
    std::vector<Handover> descriptors = {{theirs.number(), channel_descriptor},
                                         {crashes.in.number(), crash_descriptor}};
    const Descriptor input = options.input ? input_file(program, *options.input) : Descriptor();
    if (options.input) {
        descriptors.insert(
            descriptors.begin(),
            {{input.number(), STDIN_FILENO}, {output.in.number(), STDOUT_FILENO}, {errors.in.number(), STDERR_FILENO}});
        collected_[0].from = without_waiting(std::move(output.out));
        collected_[1].from = without_waiting(std::move(errors.out));
    }
    Command command = {.arguments = {program.string()}, .environment = own_environment(), .folder = options.folder};
    command.arguments.insert(command.arguments.end(), options.arguments.begin(), options.arguments.end());
    if (options.confinement) confine(command, *options.confinement);
    // Threads that spin while they wait would use more processor time on a busy computer.
    command.environment.emplace_back("OMP_WAIT_POLICY=passive");
    const bool at_terminal = !options.input && ::isatty(STDIN_FILENO) != 0;
    process_.emplace(std::move(command), descriptors, at_terminal);
    timer_.emplace(process_->id(), options, at_terminal, control);
}

std::string Child::timeout_text(std::string_view place) const {
    return fmt::format(
        "Gridlens stopped the program{} at the timeout of {:g} s. The program may have an endless loop, or "
        "wait for input. If it only needs more time, raise --timeout.",
        place, std::chrono::duration<double>(timer_->reached().value()).count());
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
    for (int waited = 0; waited < 200 && !process_->end(); ++waited) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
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
        const ssize_t got = ::recv(channel_.number(), into.data(), into.size(), 0);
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
    return request;
}

void Child::answer(const Answer& answer) { direct(Directive::Kind::Return, {}, answer); }

void Child::read(u64 address, std::span<std::byte> into) {
    direct(Directive::Kind::Send, {address, into.size()});
    receive(into);
}

std::string Child::read_text(HostBytes bytes) {
    std::string text(bytes.bytes, '\0');
    read(bytes.address, std::as_writable_bytes(std::span(text)));
    return text;
}

void Child::write(u64 address, std::span<const std::byte> bytes) {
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

void Child::unmap(HostBytes bytes) { direct(Directive::Kind::Unmap, bytes); }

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
