// Faults of the host code: failed calls, and why the program did not come to its own end.
#include <fmt/format.h>

#include <csignal>

#include "gpu/capture/session.h"
#include "gpu/core/text.h"

namespace gridlens::capture {
namespace {

std::string_view signal_text(int signal) {
    switch (signal) {
        case SIGSEGV: return "a segmentation fault";
        case SIGBUS: return "a bus error";
        case SIGFPE: return "an integer division by zero";
        case SIGABRT: return "abort(), as after a failed assert or an uncaught exception";
        case SIGILL: return "an illegal instruction, as at the end of a function that lacks its return";
        case SIGKILL: return "SIGKILL, as when memory runs out";
        case SIGPIPE: return "a write to a closed pipe";
        default: return "a signal";
    }
}

/// Where the address is in or near memory from the runtime, that says what went wrong.
void blame_address(Session& session, u64 address, const std::string& on_line) {
    const Allocation* const allocation = session.allocations.aimed_at(address);
    if (allocation == nullptr) return;
    const std::string name = name_of(*allocation, session.capture),
                      source = line_text(session.capture, session.call.where);
    const bool in_free = source.find("free") != std::string::npos || source.find("delete") != std::string::npos;
    if (allocation->freed) {
        add_host_finding(session, FindingKind::ApiError, name + " is used after it was freed",
                         fmt::format("Host code uses {}{}, but that was freed{}.", name, on_line,
                                     on_line_text(session.capture, *allocation->freed)),
                         allocation);
    } else if (address == allocation->address - sizeof(u64) && in_free) {
        add_host_finding(
            session, FindingKind::ApiError, name + " is freed the wrong way",
            fmt::format("Host code gives {} to free() or delete{}, but memory from the CUDA runtime needs {}.", name,
                        on_line, allocation->kind == MemoryKind::Pinned ? "cudaFreeHost" : "cudaFree"),
            allocation);
    } else if (!allocation->on_host()) {
        add_host_finding(
            session, FindingKind::ApiError, "A device pointer is used on the host",
            fmt::format("Host code uses {}{}, which is in the GPU's memory, so the program crashes. Copy the data "
                        "with cudaMemcpy, or allocate it with cudaMallocManaged.",
                        name, on_line),
            allocation);
    } else {
        add_host_finding(session, FindingKind::OutOfBounds, "Host code goes outside " + name,
                         fmt::format("Host code reaches byte {} of {}{}, which has {}.",
                                     grouped(static_cast<i64>(address - allocation->address)), name, on_line,
                                     counted(allocation->bytes, "byte")),
                         allocation);
    }
}

}  // namespace

void add_host_finding(Session& session, FindingKind kind, std::string title, std::string message,
                      const Allocation* about) {
    const Call& call = session.call;
    // A call in a loop fails the same way each time.
    if (!session.seen.emplace(kind, title + place_text(session.capture, call.where), call.where.line).second) return;
    findings::Finding finding = {
        .kind = kind, .line = call.where.line, .title = std::move(title), .message = std::move(message)};
    if (about != nullptr) {
        finding.space = MemorySpace::Global;
        finding.array = about->host_name.empty() ? about->view.name : about->host_name;
    }
    const auto number = call.function.empty() ? std::nullopt : std::optional(session.capture.calls.size());
    session.capture.findings.push_back({std::move(finding), false, number, call.where.file});
}

void explain_end(Session& session, const ProgramEnded& ended) {
    Ending& ending = session.capture.ending;
    ending.status = ended.end.status;
    if (ended.end.signal == 0) return;
    const Call latest = session.call;
    const std::optional<Crash> crash = session.child.crash();
    session.call = {.where = crash ? user_line(session, crash->callers) : FileLine{}};
    const std::string on_line = on_line_text(session.capture, session.call.where);
    if (ended.hung) {
        const double seconds = std::chrono::duration<double>(session.options.host_time).count();
        ending = {
            Ending::Kind::Hung, ending.status,
            fmt::format("Gridlens stopped the program{}, after {:g} s in its host code: an endless loop, a wait for "
                        "input, or more work than the time limit allows.",
                        on_line, seconds)};
        add_host_finding(session, FindingKind::NoProgress, "The program does not finish", ending.message);
        return;
    }
    const bool by_user = ended.end.signal == SIGINT || ended.end.signal == SIGTERM;
    ending = {by_user ? Ending::Kind::Interrupted : Ending::Kind::Crashed, ending.status,
              by_user ? "The program was interrupted."
                      : fmt::format("The program crashed{} with {} (signal {}).", on_line,
                                    signal_text(ended.end.signal), ended.end.signal)};
    if (!crash || ended.end.signal != SIGSEGV) return;
    const std::string& function = latest.function;
    if (latest.kind == CallKind::Copy && latest.where == session.call.where &&
        session.allocations.aimed_at(crash->address) == nullptr) {
        add_host_finding(
            session, FindingKind::ApiError, function + " runs off the host's memory",
            fmt::format(
                "{}{} crashes the program: its host pointer is bad, or has fewer bytes behind it than are copied.",
                function, on_line));
    } else {
        blame_address(session, crash->address, on_line);
    }
}

}  // namespace gridlens::capture
