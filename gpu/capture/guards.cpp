// Notices host code that uses a result without waiting for it. Here the result is there at once, so the program would
// seem right; on a GPU it is not.
#include <fmt/format.h>

#include "gpu/capture/session.h"

namespace gridlens::capture {

void expect_wait(Session& session, const Allocation& allocation, u64 first, u64 bytes) {
    // Only pages with nothing else on them are guarded, so any use of one is a fault.
    constexpr u64 page = 4096;
    const u64 begin = ceil_div(first, page) * page;
    const u64 end = (first + bytes == allocation.bytes ? ceil_div(first + bytes, page) : (first + bytes) / page) * page;
    if (begin >= end || allocation.kind == MemoryKind::Registered) return;
    const Call& call = session.call;
    session.guards[&allocation] = {{allocation.address + begin, end - begin},
                                   call.function + on_line_text(session.capture, call.where)};
}

void set_guards(Session& session, bool on) {
    for (const auto& [allocation, guard] : session.guards) session.child.guard(guard.pages, on);
}

Values serve(Session& session, const Touch& ask) {
    const Allocation* const allocation = session.allocations.aimed_at(ask.address);
    if (allocation == nullptr || allocation->freed || !allocation->on_host() ||
        allocation->kind == MemoryKind::Registered)
        return {};
    const auto guard = session.guards.find(allocation);
    // Another thread may have had the guard lifted meanwhile.
    if (guard == session.guards.end()) return {allocation->holds(ask.address) ? 1U : 0U};
    const std::string name = name_of(*allocation, session.capture);
    // A loop that polls a flag is a way of waiting.
    const bool polls = line_text(session.capture, session.call.where).find("while") != std::string::npos;
    if (!polls && allocation->holds(ask.address) &&
        ask.address - guard->second.pages.address < guard->second.pages.bytes) {
        add_host_finding(
            session, FindingKind::ApiError, "Host code does not wait for " + name,
            fmt::format(
                "Host code uses {}{} without waiting for {}, which writes it. That returns at once, so on a real "
                "GPU the values may not be there yet. Call cudaDeviceSynchronize() in between.",
                name, on_line_text(session.capture, session.call.where), guard->second.writer),
            allocation);
    }
    session.guards.erase(guard);
    return {1};
}

}  // namespace gridlens::capture
