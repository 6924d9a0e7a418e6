#include "gpu/capture/server/ending.h"

#include <fmt/format.h>

#include <csignal>

#include "gpu/base/text.h"
#include "gpu/model/host_program.h"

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

/// A crash in or near memory from the runtime shows what went wrong.
void blame_address(FindingLog& findings, const Allocation& allocation, const Crash& crash, const std::string& on_line) {
    const std::string name = allocation.quoted_name();
    findings::Finding found = {.kind = FindingKind::ApiError};
    if (allocation.freed) {
        found.title = name + " is used after it was freed";
        found.message =
            fmt::format("Host code uses {}{}, but that was freed{}.", name, on_line, allocation.freed_on_line());
    } else if (crash.in_free) {
        found.title = name + " is freed the wrong way";
        found.message =
            fmt::format("Host code gives {} to free() or delete{}, but memory from the CUDA runtime needs {}.", name,
                        on_line, allocation.kind == MemoryKind::Pinned ? "cudaFreeHost" : "cudaFree");
    } else if (!allocation.on_host()) {
        found.title = "A device pointer is used on the host";
        found.message = fmt::format(
            "Host code uses {}{}, which is in the GPU's memory, so the program crashes. Copy the data "
            "with cudaMemcpy, or allocate it with cudaMallocManaged.",
            name, on_line);
    } else {
        found.kind = FindingKind::OutOfBounds;
        found.title = "An access is outside " + name;
        found.message = fmt::format("Host code reaches byte {} of {}{}, which has {}.",
                                    grouped(static_cast<i64>(crash.address - allocation.address)), name, on_line,
                                    counted(allocation.bytes, "byte"));
    }
    findings.add_host_fault(std::move(found), &allocation);
}

}  // namespace

Ending ending_of(const ProgramEnded& ended, const Child& child, SourceMap& sources, Allocations& allocations,
                 CallLog& calls, FindingLog& findings) {
    const int status = ended.end.status, signal = ended.end.signal;
    if (signal == 0) return {.status = status};
    const Call latest = calls.current;
    const std::optional<Crash> crash = child.crash();
    calls.current = {.function = std::string(model::host::host_code_name),
                     .where = crash ? sources.line_of(crash->callers) : FileLine{}};
    const std::string on_line = calls.on_line();
    if (ended.hung) return {Ending::Kind::Hung, status, child.timeout_text(on_line)};
    if (signal == SIGINT || signal == SIGTERM)
        return {Ending::Kind::Interrupted, status, "The program was interrupted."};
    if (findings.crash_cause) {
        findings.all.push_back(*findings.crash_cause);
    } else if (crash && signal == SIGSEGV) {
        if (const Allocation* const allocation = allocations.aimed_at(crash->address)) {
            blame_address(findings, *allocation, *crash, on_line);
        } else if (latest.kind == CallKind::Copy && latest.where == calls.current.where) {
            const std::string message =
                latest.function + on_line +
                " crashes the program: its host pointer is bad, or has fewer bytes behind it than are copied.";
            findings.add_api_error(latest.function + " runs off the host's memory", message);
        }
    }
    return {Ending::Kind::Crashed, status,
            fmt::format("The program crashed{} with {} (signal {}).", on_line, signal_text(signal), signal)};
}

}  // namespace gridlens::capture
