// cudaMemcpy and cudaMemset, with the real runtime's answers to each misuse.
#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/capture/server/host_notes.h"
#include "gpu/capture/server/unset_memory.h"

namespace gridlens::capture {
namespace {

constexpr u64 chunk_bytes = u64{4} << 20;
/// The model's bus moves 12.5 GB/s.
constexpr u64 bytes_per_microsecond = 12500;

/// One side of a copy.
struct Side {
    Rows rows;
    Allocation* allocation = nullptr;  ///< null for the program's own memory
    std::string name = "host";

    bool on_device() const { return allocation != nullptr && !allocation->on_host(); }
    u64 row_start(u64 slice, u64 row) const { return rows.address + (slice * rows.slice_rows + row) * rows.pitch; }
    u64 reach(Extent extent) const {
        return row_start(extent.slices - 1, extent.rows - 1) + extent.bytes - rows.address;
    }
    u64 offset(u64 address) const { return address - allocation->address; }
};

void check_pitch(Rows rows, Extent extent, CudaError code) {
    if (rows.pitch < extent.bytes) throw CallFailed{code, "A pitch is less than the width. Both are in bytes."};
}

/// Where memory without padding is given another side's pitch: a space and a sentence on that. Otherwise empty.
std::string padding_text(Rows rows, Extent extent, u64 room) {
    if (rows.pitch == extent.bytes || saturating_mul(extent.bytes, saturating_mul(extent.rows, extent.slices)) > room)
        return {};
    return fmt::format(" Its pitch there is {}, but that memory has no padding: pass the width of a row, {}.",
                       grouped(rows.pitch), grouped(extent.bytes));
}

Side side_of(Session& session, Rows rows, Extent extent, std::string_view role) {
    const auto refuse = [](std::string reason) { throw CallFailed{CudaError::InvalidValue, std::move(reason)}; };
    if (rows.address == 0) refuse(session.allocation_failed ? "" : fmt::format("Its {} is a null pointer.", role));
    Side side = {rows, session.allocations.aimed_at(rows.address)};
    if (side.allocation == nullptr) return side;
    const Allocation& allocation = *side.allocation;
    side.name = name_of(allocation, session.capture);
    const std::string name = quoted_name_of(allocation, session.capture);
    if (allocation.freed)
        refuse(fmt::format("Its {}, {}, was freed{}.", role, name, on_line_text(session.capture, *allocation.freed)));
    if (!allocation.holds(rows.address)) refuse(fmt::format("Its {} points outside {}.", role, name));
    const u64 offset = rows.address - allocation.address, room = allocation.bytes - offset;
    const u64 last_row =
        std::min(saturating_mul(extent.slices - 1, rows.slice_rows), room) + std::min(extent.rows - 1, room);
    const u64 reach =
        std::min(saturating_mul(last_row, rows.pitch), device_bytes) + std::min(extent.bytes, device_bytes);
    if (reach > room) {
        refuse(fmt::format("It needs {} in its {}, {}, which has {}{}.{}",
                           counted(std::max(reach, extent.bytes), "byte"), role, name, grouped(room),
                           offset != 0 ? " from there on" : "",
                           allocation.pitch == 0 ? padding_text(rows, extent, room) : ""));
    }
    return side;
}

void require_known(Session& session, const Side& side, std::string_view role, std::string_view advice = {}) {
    if (side.allocation != nullptr) return;
    const auto symbol = session.symbols.find(side.rows.address);
    // A struct that starts with a pointer looks the same, so swapped pointers are the likelier cause.
    const std::string slip =
        advice.empty() ? address_of_pointer_text(session, side.rows.first_word) : std::string(advice);
    throw CallFailed{
        CudaError::InvalidValue,
        symbol != session.symbols.end()
            ? fmt::format("Its {} is a __device__ or __constant__ variable, which the host reaches only with "
                          "cudaMemcpyToSymbol and cudaMemcpyFromSymbol.",
                          role)
            : fmt::format("Its {} must be on the device, but it is a host pointer.{}", role, slip)};
}

void check_direction(Session& session, const Side& to, const Side& from, Direction direction) {
    const bool to_device = direction == Direction::HostToDevice, to_host = direction == Direction::DeviceToHost;
    const bool swapped = to_device ? from.on_device() : to_host && to.on_device();
    const std::string_view advice =
        swapped ? " The destination comes first: swap the pointers, or turn the direction round." : "";
    if (to_device || direction == Direction::DeviceToDevice) require_known(session, to, "destination", advice);
    if (to_host || direction == Direction::DeviceToDevice) require_known(session, from, "source", advice);
}

/// The allocation that a pointer leads to, or that it would lead to without an & too many; null if there is none.
Allocation* meant_by(Session& session, Rows rows) {
    Allocation* const direct = session.allocations.aimed_at(rows.address);
    return direct != nullptr ? direct : session.allocations.aimed_at(rows.first_word);
}

/// The destination and the source, if the runtime accepts the copy.
std::pair<Side, Side> sides_of(Session& session, const CopyBytes& ask) {
    try {
        for (const Rows& rows : {ask.to, ask.from})
            check_pitch(rows, ask.extent, ask.extent.rows > 1 ? CudaError::InvalidPitchValue : CudaError::InvalidValue);
        const Side to = side_of(session, ask.to, ask.extent, "destination"),
                   from = side_of(session, ask.from, ask.extent, "source");
        Call& call = session.call;
        call.what += fmt::format(", {} to {}", from.name, to.name);
        call.looks_back =
            !to.on_device() && from.allocation != nullptr && (from.on_device() || to.allocation == nullptr);
        if (const Allocation* about = (call.looks_back ? from : to).allocation) call.address = about->address;
        check_direction(session, to, from, ask.direction);
        return {to, from};
    } catch (const CallFailed&) {
        // With the pointers the wrong way round, the source is what the copy was to fill.
        Allocation* const to = meant_by(session, ask.to);
        const bool swapped = to == nullptr && ask.direction == Direction::HostToDevice;
        if (Allocation* const meant = swapped ? meant_by(session, ask.from) : to) excuse(*meant);
        throw;
    }
}

/// Calls `each(slice, row, offset, bytes)` for pieces of a size that is cheap to hold.
template <class Each>
void for_each_piece(Session& session, Extent extent, const Each& each) {
    for (u64 slice = 0; slice < extent.slices; ++slice) {
        for (u64 row = 0; row < extent.rows; ++row) {
            for (u64 at = 0; at < extent.bytes; at += chunk_bytes)
                each(slice, row, at, std::min(extent.bytes - at, chunk_bytes));
        }
    }
    session.call.bytes = saturating_mul(extent.bytes, saturating_mul(extent.rows, extent.slices));
    session.nanoseconds += session.call.bytes * 1000 / bytes_per_microsecond;
}

void store_piece(Session& session, const Side& to, u64 address, std::span<const std::byte> bytes) {
    if (!to.on_device()) {
        session.child.write(address, bytes);
        return;
    }
    session.control.throw_if_cancelled();
    session.allocations.fill(*to.allocation, bytes.size());
    session.child.check_memory(session.allocations.filled_bytes());
    std::ranges::copy(bytes, to.allocation->writable().subspan(address - to.allocation->address).begin());
}

/// The real runtime cannot know this, and copies all the same.
void check_heap_room(Session& session, const Side& side, Extent extent, std::string_view role) {
    const u64 reach = side.reach(extent);
    if (side.rows.heap_bytes == 0 || reach <= side.rows.heap_bytes) return;
    const Call& call = session.call;
    const std::string padding = padding_text(side.rows, extent, side.rows.heap_bytes);
    add_host_finding(
        session, FindingKind::ApiError, call.function + " overruns the host's memory",
        fmt::format("{}{} needs {} in its {}, a block from malloc or new that has at most {}.{}", call.function,
                    on_line_text(session.capture, call.where), counted(reach, "byte"), role,
                    grouped(side.rows.heap_bytes), padding.empty() ? " Sizes are in bytes there too." : padding));
}

/// Whether a side of the copy starts at a variable that points to a block of just the copy's size.
bool is_pointer_variable(const Side& side, Extent extent) {
    constexpr u64 heap_unit = 24, page = 4096;
    const u64 bytes = side.reach(extent), block = side.rows.first_word_heap_bytes;
    return side.allocation == nullptr && side.rows.heap_bytes == 0 && bytes <= block &&
           block - bytes < (bytes < 16 * page ? heap_unit : page);
}

/// The real runtime copies the variable and what lies beside it. A destination may only hold an old pointer by
/// chance, so that is a finding only if the program then crashes.
void check_pointer_variables(Session& session, const Side& to, const Side& from, Extent extent) {
    // A struct that starts with a pointer is seldom this large, and then seldom as large as what that points to.
    constexpr u64 least_bytes = 32;
    const Call& call = session.call;
    const auto finding = [&](std::string_view role, std::string_view effect) {
        const std::string cause = "Pass the pointer itself, without the &.";
        return findings::Finding{
            .kind = FindingKind::ApiError,
            .line = call.where.line,
            .title = call.function + " is given a pointer's address",
            .message = fmt::format("The {} of {}{} is the address of a pointer variable, so the copy {}. {}", role,
                                   call.function, on_line_text(session.capture, call.where), effect, cause),
            .cause = cause};
    };
    if (is_pointer_variable(from, extent) && extent.bytes >= least_bytes)
        add_host_finding(session, finding("source", "takes that variable and its neighbours, and not the data"));
    Allocation* const held = to.allocation == nullptr ? meant_by(session, to.rows) : nullptr;
    if ((is_pointer_variable(to, extent) ||
         (held != nullptr && held->bytes == extent.bytes && held->bytes >= least_bytes)) &&
        session.capture.calls.size() < most_calls) {
        session.overwritten_pointer = {
            finding("destination", "overwrites that variable, and the program later crashes"), false,
            session.capture.calls.size(), call.where.file};
    }
}

/// What was never set is no more so for having been copied. An unset value that reaches the host is a result.
void carry_set_bytes(Session& session, const Side& to, u64 target, const Side& from, u64 source, u64 bytes) {
    const bool to_host = to.allocation == nullptr || (!to.on_device() && to.allocation->kind != MemoryKind::Managed);
    if (from.allocation != nullptr) {
        if (from.on_device() || from.allocation->is_output) note_copy_out(*from.allocation, from.offset(source), bytes);
        if (to_host) report_stored_values(session, *from.allocation, from.offset(source), bytes);
    }
    if (to.allocation == nullptr) return;
    if (from.allocation == nullptr || (to_host && from.allocation->unset))
        return mark_set(*to.allocation, to.offset(target), bytes);
    copy_set_bytes(*to.allocation, to.offset(target), *from.allocation, from.offset(source), bytes);
}

void note_fill(Session& session, const Side& to) {
    const Call& call = session.call;
    if (to.on_device())
        to.allocation->latest_fill = {call.function + on_line_text(session.capture, call.where), call.bytes};
}

std::string extent_text(Extent extent) {
    if (extent.rows == 1 && extent.slices == 1) return counted(extent.bytes, "byte");
    return fmt::format("{} of {}", counted(saturating_mul(extent.rows, extent.slices), "row"),
                       counted(extent.bytes, "byte"));
}

}  // namespace

Values serve(Session& session, const CopyBytes& ask) {
    Call& call = session.call;
    call.kind = CallKind::Copy;
    call.what = extent_text(ask.extent);
    const auto [to, from] = sides_of(session, ask);
    check_heap_room(session, to, ask.extent, "destination");
    check_heap_room(session, from, ask.extent, "source");
    check_pointer_variables(session, to, from, ask.extent);
    if (from.allocation != nullptr && !from.on_device()) {
        find_unseen_writes(session, *from.allocation, from.offset(from.rows.address), from.reach(ask.extent));
        fill_member_gaps(*from.allocation, from.offset(from.rows.address), from.reach(ask.extent));
    }
    std::vector<std::byte> piece;
    for_each_piece(session, ask.extent, [&](u64 slice, u64 row, u64 at, u64 bytes) {
        const u64 source = from.row_start(slice, row) + at, target = to.row_start(slice, row) + at;
        piece.resize(bytes);
        if (from.on_device()) {
            from.allocation->contents->read(from.offset(source), piece);
        } else {
            session.child.read(source, piece);
        }
        store_piece(session, to, target, piece);
        carry_set_bytes(session, to, target, from, source, bytes);
    });
    note_fill(session, to);
    for (const bool writes : {false, true}) {
        const Side& side = writes ? to : from;
        log_rows(session, side.allocation, side.rows, ask.extent, writes);
        if (side.allocation != nullptr) note_rows_use(session, *side.allocation, side.rows, ask.extent, writes);
    }
    if (!to.on_device() && from.on_device()) check_result_is_set(session, *from.allocation);
    return {};
}

Values serve(Session& session, const FillBytes& ask) {
    Call& call = session.call;
    call.kind = CallKind::Fill;
    call.what = extent_text(ask.extent);
    Side to;
    try {
        check_pitch(ask.to, ask.extent, CudaError::InvalidValue);
        to = side_of(session, ask.to, ask.extent, "destination");
        require_known(session, to, "destination");
    } catch (const CallFailed&) {
        if (Allocation* const meant = meant_by(session, ask.to)) excuse(*meant);
        throw;
    }
    const auto value = static_cast<u8>(ask.value);
    call.address = to.allocation->address;
    call.what += fmt::format(" of {}, each set to {}", to.name, value);
    std::vector<std::byte> piece;
    for_each_piece(session, ask.extent, [&](u64 slice, u64 row, u64 at, u64 bytes) {
        const u64 target = to.row_start(slice, row) + at;
        piece.resize(bytes, std::byte{value});
        store_piece(session, to, target, piece);
        mark_set(*to.allocation, to.offset(target), bytes);
    });
    note_fill(session, to);
    log_rows(session, to.allocation, to.rows, ask.extent, true);
    note_rows_use(session, *to.allocation, to.rows, ask.extent, true);
    to.allocation->byte_fill = {ask.value, call.function + on_line_text(session.capture, call.where)};
    return {};
}

}  // namespace gridlens::capture
