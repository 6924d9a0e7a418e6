#include "gpu/capture/server/timeline_log.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"

namespace gridlens::capture {
namespace {

namespace logged = model::host;

constexpr u64 most_logged_uses = 2'000'000;

logged::CallType type_of(const Call& call, const logged::Call& entry) {
    using enum logged::CallType;
    if (call.launch || entry.work) return Launch;
    if (!call.error.empty()) return Other;
    if (entry.uses.empty()) return logged::ordering_type_of(call.function);
    constexpr std::array by_kind = {Allocate, Free, Copy, Fill, Launch, Prefetch};
    return by_kind.at(static_cast<u8>(call.kind));
}

}  // namespace

/// The program's own memory is known only by the copies that use it. Those that adjoin under one name make one array.
logged::Use TimelineLog::pageable_use(u64 address, u64 bytes, bool writes) {
    const std::string& function = calls_.current.function;
    std::size_t argument = writes ? 0 : function.find("2D") != std::string::npos ? 2 : 1;
    // As in cublasSetVector(n, size, from, step, to, step). A matrix has two sizes.
    if (function.starts_with("cublas"))
        argument = (writes ? 4 : 2) + (function.find("Matrix") != std::string::npos ? 1 : 0);
    std::string name =
        function.find("3D") != std::string::npos ? "" : argument_name(calls_.source_line(), function, argument);
    if (name.empty()) name = "host memory";
    if (const auto next = pageable_.upper_bound(address); next != pageable_.begin()) {
        const auto& [start, number] = *std::prev(next);
        logged::Array& array = program_.arrays[number];
        if (array.name == name && address - start <= array.bytes) {
            array.bytes = std::max(array.bytes, address - start + bytes);
            return {number, address - start, bytes};
        }
    }
    program_.arrays.push_back({std::move(name), logged::Memory::Pageable, bytes});
    return {pageable_[address] = static_cast<u32>(program_.arrays.size() - 1), 0, bytes};
}

u32 TimelineLog::array_of(Allocation& allocation) {
    using enum logged::Memory;
    constexpr std::array by_kind = {Device, Managed, Pinned, Pinned, Device};
    std::vector<logged::Array>& arrays = program_.arrays;
    if (!allocation.array) {
        allocation.array = arrays.size();
        made_[*allocation.array] = allocation.made;
        arrays.push_back({.memory = by_kind.at(static_cast<u8>(allocation.kind)),
                          .bytes = allocation.bytes,
                          .set = allocation.module.has_value()});
    }
    // A launch may be the first to give it a name.
    arrays[*allocation.array].name =
        allocation.source_name().empty() ? fmt::format("allocation {}", *allocation.array) : allocation.name();
    return *allocation.array;
}

void TimelineLog::add_entry(logged::Call call) {
    clock_.add(call);
    ++entries_;
    uses_ += call.uses.size();
    is_cut_short_ |= program_.calls.size() == most_calls || uses_ > most_logged_uses;
    if (!is_cut_short_) program_.calls.push_back(std::move(call));
}

void TimelineLog::open_entry(const Request& request) {
    footprint = {};
    entry = {.async = calls_.current.function.ends_with("Async"),
             .stream = request.stream_kind == StreamKind::PerThread ? logged::per_thread_stream : request.stream,
             .event = request.event,
             .non_blocking = request.stream_kind == StreamKind::NonBlocking};
}

void TimelineLog::describe_entry() {
    const Call& call = calls_.current;
    entry.type = type_of(call, entry);
    entry.function = call.function;
    if (!call.launch && call.error.empty()) entry.amount = std::max(entry.amount, call.bytes);
}

void TimelineLog::add_whole(Allocation& allocation, bool writes) {
    entry.uses.push_back({array_of(allocation), 0, allocation.bytes, 0, writes});
}

void TimelineLog::add_rows(Allocation* allocation, Rows rows, Extent extent, bool writes) {
    const u64 reach = extent.reach(rows);
    logged::Use use = allocation != nullptr
                          ? logged::Use{array_of(*allocation), rows.address - allocation->address, reach}
                          : pageable_use(rows.address, reach, writes);
    use.sure = reach == calls_.current.bytes ? reach : extent.bytes;
    use.writes = writes;
    entry.uses.push_back(use);
    if (allocation == nullptr) return;
    std::vector<logged::ByteRun> runs;
    for (u64 slice = 0; slice < extent.slices && use.sure != reach; ++slice) {
        for (u64 row = 0; row < extent.rows; ++row) {
            const u64 first = use.first + (slice * rows.slice_rows + row) * rows.pitch;
            if (runs.empty() || first >= runs.back().end) runs.push_back({first, first + extent.bytes});
        }
    }
    if (runs.empty()) runs = {{use.first, use.end()}};
    footprint.accesses.push_back({use.array, std::move(runs), writes});
}

void TimelineLog::add_buffer(const FinishedLaunch& launch, std::size_t buffer) {
    const BufferSummary& summary = launch.summary().buffers[buffer];
    const Buffer& view = launch.job.buffers[buffer];
    entry.amount += (summary.read + summary.written) * view.type.bytes;
    for (const bool writes : {false, true}) {
        const LaunchFacts::Bytes& bytes = writes ? launch.facts->of(buffer).written : launch.facts->of(buffer).read;
        if (bytes.runs.empty()) continue;
        const u32 array = array_of(*launch.allocations[buffer]);
        for (const logged::Use& use : bytes.uses) entry.uses.emplace_back(use).array = array;
        // Two kernels may use different members of one element.
        const bool sure = view.type.is_scalar();
        footprint.accesses.push_back(
            {.array = array, .runs = bytes.runs, .writes = writes, .atomic = bytes.uses[0].atomic, .sure = sure});
    }
}

// A record does not say which bytes of a variable a launch has used.
void TimelineLog::add_variable(Allocation& variable, bool changed) {
    if (changed) add_whole(variable, true);
    if (!variable.array && !variable.on_host()) return;
    footprint.accesses.push_back(
        {.array = array_of(variable), .runs = {{0, variable.bytes}}, .writes = changed, .sure = false});
}

void TimelineLog::move_into(Capture& capture) {
    if (is_cut_short_)
        program_.origin += fmt::format(" Only the first {} are shown.", counted(program_.calls.size(), "call"));
    capture.host = std::make_shared<const logged::Program>(std::move(program_));
}

}  // namespace gridlens::capture
