// Faults of the host code: failed calls, and why the program did not come to its own end.
#include <fmt/format.h>

#include <csignal>

#include "gpu/base/text.h"
#include "gpu/capture/server/session.h"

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
void blame_address(Session& session, const Crash& crash, const std::string& on_line) {
    const u64 address = crash.address;
    const Allocation* const allocation = session.allocations.aimed_at(address);
    if (allocation == nullptr) return;
    const std::string name = quoted_name_of(*allocation, session.capture);
    if (allocation->freed) {
        add_host_finding(session, FindingKind::ApiError, name + " is used after it was freed",
                         fmt::format("Host code uses {}{}, but that was freed{}.", name, on_line,
                                     on_line_text(session.capture, *allocation->freed)),
                         allocation);
    } else if (crash.in_free) {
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
        add_host_finding(session, FindingKind::OutOfBounds, "An access is outside " + name,
                         fmt::format("Host code reaches byte {} of {}{}, which has {}.",
                                     grouped(static_cast<i64>(address - allocation->address)), name, on_line,
                                     counted(allocation->bytes, "byte")),
                         allocation);
    }
}

}  // namespace

void add_host_finding(Session& session, FindingKind kind, std::string title, std::string message,
                      const Allocation* about) {
    findings::Finding finding = {.kind = kind, .title = std::move(title), .message = std::move(message)};
    if (about != nullptr) {
        finding.space = MemorySpace::Global;
        finding.array = about->host_name.empty() ? about->view.name : about->host_name;
    }
    add_host_finding(session, std::move(finding));
}

void add_host_finding(Session& session, findings::Finding finding) {
    const FileLine where = session.call.where;
    // A call in a loop fails the same way each time.
    if (!session.seen.emplace(finding.kind, finding.title + place_text(session.capture, where), where.line).second)
        return;
    finding.line = where.line;
    session.capture.findings.push_back({std::move(finding), false, session.capture.calls.size(), where.file});
}

void explain_end(Session& session, const ProgramEnded& ended) {
    Ending& ending = session.capture.ending;
    ending.status = ended.end.status;
    if (ended.end.signal == 0) return;
    const Call latest = session.call;
    const std::optional<Crash> crash = session.child.crash();
    session.call = {.function = std::string(host_code_name),
                    .where = crash ? user_line(session, crash->callers) : FileLine{}};
    const std::string on_line = on_line_text(session.capture, session.call.where);
    if (ended.hung) {
        ending = {Ending::Kind::Hung, ending.status, session.child.timeout_text(on_line)};
        return;
    }
    const bool by_user = ended.end.signal == SIGINT || ended.end.signal == SIGTERM;
    ending = {by_user ? Ending::Kind::Interrupted : Ending::Kind::Crashed, ending.status,
              by_user ? "The program was interrupted."
                      : fmt::format("The program crashed{} with {} (signal {}).", on_line,
                                    signal_text(ended.end.signal), ended.end.signal)};
    if (!by_user && session.overwritten_pointer)
        return session.capture.findings.push_back(*session.overwritten_pointer);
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
        blame_address(session, *crash, on_line);
    }
}

}  // namespace gridlens::capture
