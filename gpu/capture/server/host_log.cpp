// Keeps what the host's timeline needs of each call: its stream and event, and the bytes that it reads and writes.
#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/capture/server/session.h"
#include "gpu/record/cell_store.h"

namespace gridlens::capture {
namespace {

namespace logged = model::host;

constexpr u64 most_logged_uses = 2'000'000;

/// The program's own memory is known only by the copies that use it. Those that adjoin under one name make one array.
logged::Use pageable_use(Session& session, u64 address, u64 bytes, bool writes) {
    HostLog& log = session.log;
    const std::string& function = session.call.function;
    const int argument = writes ? 0 : function.find("2D") != std::string::npos ? 2 : 1;
    std::string name = function.find("3D") != std::string::npos
                           ? ""
                           : argument_name(line_text(session.capture, session.call.where), function, argument);
    if (name.empty()) name = "host memory";
    if (const auto next = log.pageable.upper_bound(address); next != log.pageable.begin()) {
        const auto& [start, number] = *std::prev(next);
        logged::Array& array = log.program.arrays[number];
        if (array.name == name && address - start <= array.bytes) {
            array.bytes = std::max(array.bytes, address - start + bytes);
            return {number, address - start, bytes};
        }
    }
    log.program.arrays.push_back({std::move(name), logged::Memory::Pageable, bytes});
    return {log.pageable[address] = static_cast<u32>(log.program.arrays.size() - 1), 0, bytes};
}

logged::CallType type_of(const Call& call, const logged::Call& entry) {
    using logged::CallType;
    if (call.launch) return CallType::Launch;
    if (!call.error.empty()) return CallType::Other;
    if (entry.uses.empty()) return logged::ordering_type_of(call.function);
    constexpr std::array by_kind = {CallType::Allocate, CallType::Free,   CallType::Copy,
                                    CallType::Fill,     CallType::Launch, CallType::Prefetch};
    return by_kind.at(static_cast<u8>(call.kind));
}

}  // namespace

u32 logged_array(Session& session, Allocation& allocation) {
    using enum logged::Memory;
    constexpr std::array by_kind = {Device, Managed, Pinned, Pinned, Device};
    std::vector<logged::Array>& arrays = session.log.program.arrays;
    if (!allocation.array) {
        allocation.array = arrays.size();
        session.log.made[*allocation.array] = allocation.made;
        arrays.push_back({.memory = by_kind.at(static_cast<u8>(allocation.kind)),
                          .bytes = allocation.bytes,
                          .set = allocation.module.has_value()});
    }
    // A launch may be the first to give it a name.
    const bool named = !allocation.host_name.empty() || !allocation.view.name.empty();
    arrays[*allocation.array].name =
        named ? name_of(allocation, session.capture) : fmt::format("allocation {}", *allocation.array);
    return *allocation.array;
}

void add_log_entry(HostLog& log, logged::Call call) {
    ++log.entries;
    log.uses += call.uses.size();
    log.is_cut_short |= log.program.calls.size() == most_calls || log.uses > most_logged_uses;
    if (!log.is_cut_short) log.program.calls.push_back(std::move(call));
}

void open_log_entry(Session& session, const Request& request) {
    session.log.footprint = {};
    session.log.call = {
        .async = session.call.function.ends_with("Async"),
        .stream = request.stream_kind == StreamKind::PerThread ? logged::per_thread_stream : request.stream,
        .event = request.event,
        .non_blocking = request.stream_kind == StreamKind::NonBlocking};
}

void describe_log_entry(Session& session) {
    const Call& call = session.call;
    logged::Call& entry = session.log.call;
    entry.type = type_of(call, entry);
    entry.function = call.function;
    if (!call.launch && call.error.empty()) entry.amount = std::max(entry.amount, call.bytes);
}

void close_log_entry(Session& session, std::optional<std::size_t> listed) {
    session.log.call.listed = listed;
    add_log_entry(session.log, std::move(session.log.call));
}

void log_use(Session& session, Allocation& allocation, bool writes) {
    session.log.call.uses.push_back({logged_array(session, allocation), 0, allocation.bytes, 0, writes});
}

void log_rows(Session& session, Allocation* allocation, Rows rows, Extent extent, bool writes) {
    const u64 reach = ((extent.slices - 1) * rows.slice_rows + extent.rows - 1) * rows.pitch + extent.bytes;
    logged::Use use = allocation != nullptr
                          ? logged::Use{logged_array(session, *allocation), rows.address - allocation->address, reach}
                          : pageable_use(session, rows.address, reach, writes);
    use.sure = reach == session.call.bytes ? reach : extent.bytes;
    use.writes = writes;
    session.log.call.uses.push_back(use);
    if (allocation == nullptr) return;
    std::vector<logged::ByteRun> runs;
    for (u64 slice = 0; slice < extent.slices && use.sure != reach; ++slice) {
        for (u64 row = 0; row < extent.rows; ++row) {
            const u64 first = use.first + (slice * rows.slice_rows + row) * rows.pitch;
            if (runs.empty() || first >= runs.back().end) runs.push_back({first, first + extent.bytes});
        }
    }
    if (runs.empty()) runs = {{use.first, use.end()}};
    session.log.footprint.accesses.push_back({use.array, std::move(runs), writes});
}

void log_buffer(Session& session, Allocation& allocation, const Job& job, const Record& record, std::size_t buffer) {
    const BufferSummary& summary = record.launches[0].buffers[buffer];
    const u64 size = job.buffers[buffer].type.bytes, elements = job.buffers[buffer].elements();
    logged::Call& entry = session.log.call;
    entry.amount += (summary.read + summary.written) * size;
    for (const bool writes : {false, true}) {
        const u64 count = writes ? summary.written : summary.read;
        if (count == 0) continue;
        ByteSet bytes(elements * size, count == elements);
        CellReader<ElementCell> cells(*record.cells.elements[buffer]);
        const auto is_used = [&](u64 element) { return (writes ? cells[element].writer : cells[element].reader) != 0; };
        for (u64 first = 0; first < elements && bytes.count() < count * size; ++first) {
            u64 end = first;
            while (end < elements && is_used(end)) ++end;
            if (end != first) bytes.add(first * size, (end - first) * size);
            first = end;
        }
        const bool atomic = writes && summary.store_line == 0;
        const u32 array = logged_array(session, allocation);
        logged::add_uses(entry.uses, bytes, {.array = array, .writes = writes, .atomic = atomic});
        // Two kernels may use different members of one element.
        session.log.footprint.accesses.push_back({.array = array,
                                                  .runs = logged::runs_of(bytes),
                                                  .writes = writes,
                                                  .atomic = atomic,
                                                  .sure = job.buffers[buffer].type.is_scalar()});
    }
}

// A record does not say which bytes of a variable a launch has used.
void log_variable(Session& session, Allocation& variable, bool changed) {
    if (changed) log_use(session, variable, true);
    if (!variable.array && !variable.on_host()) return;
    session.log.footprint.accesses.push_back(
        {.array = logged_array(session, variable), .runs = {{0, variable.bytes}}, .writes = changed, .sure = false});
}

void finish_log(Session& session) {
    HostLog& log = session.log;
    if (log.is_cut_short)
        log.program.origin += fmt::format(" Only the first {} are shown.", counted(log.program.calls.size(), "call"));
    session.capture.host = std::make_shared<const logged::Program>(std::move(log.program));
}

Values serve(Session& session, const Prefetch& ask) {
    // The stand-in runtime has asked about the pointer, but another thread may have freed it since.
    Allocation* const allocation = session.allocations.aimed_at(ask.bytes.address);
    if (allocation == nullptr || !allocation->holds(ask.bytes.address)) return {};
    const u64 first = ask.bytes.address - allocation->address;
    logged::Call& entry = session.log.call;
    entry.to_device = ask.to_device;
    entry.amount = std::min(ask.bytes.bytes, allocation->bytes - first);
    entry.uses.push_back({logged_array(session, *allocation), first, entry.amount});
    return {};
}

}  // namespace gridlens::capture
