#include "gpu/capture/server/copies.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/capture/server/unwritten_check.h"
#include "gpu/record/patched_store.h"

namespace gridlens::capture {
namespace {

constexpr u64 chunk_bytes = u64{1} << 20;
/// The model's bus moves 12.5 GB/s.

/// One side of a copy.
struct CopySide {
    std::string_view role;  ///< "source" or "destination"
    Rows rows;
    Allocation* allocation = nullptr;  ///< null for the program's own memory
    std::string name = "host";

    bool on_device() const { return allocation != nullptr && !allocation->on_host(); }
    u64 row_start(u64 slice, u64 row) const { return rows.address + (slice * rows.slice_rows + row) * rows.pitch; }
    u64 offset(u64 address) const { return address - allocation->address; }
};

void check_pitch(Rows rows, Extent extent, CudaError code) {
    if (rows.pitch < extent.bytes) throw CallFailed{code, "A pitch is less than the width. Both are in bytes."};
}

/// Where memory without padding is given another side's pitch: a space and a sentence on that. Otherwise empty.
std::string padding_text(Rows rows, Extent extent, u64 room) {
    if (rows.pitch == extent.bytes || extent.total() > room) return {};
    return fmt::format(" Its pitch there is {}, but that memory has no padding: pass the width of a row, {}.",
                       grouped(rows.pitch), grouped(extent.bytes));
}

CopySide side_of(Allocations& allocations, Rows rows, Extent extent, std::string_view role) {
    if (rows.address == 0 && allocations.one_has_failed) throw CallFailed();
    if (rows.address == 0) refuse_value("Its {} is a null pointer.", role);
    CopySide side = {role, rows, allocations.aimed_at(rows.address)};
    if (side.allocation == nullptr) return side;
    const Allocation& allocation = *side.allocation;
    side.name = allocation.name();
    const std::string name = allocation.quoted_name();
    if (allocation.freed) refuse_value("Its {}, {}, was freed{}.", role, name, allocation.freed_on_line());
    if (!allocation.holds(rows.address)) refuse_value("Its {} points outside {}.", role, name);
    const u64 offset = rows.address - allocation.address, room = allocation.bytes - offset;
    const u64 last_row =
        std::min(saturating_mul(extent.slices - 1, rows.slice_rows), room) + std::min(extent.rows - 1, room);
    const u64 reach =
        std::min(saturating_mul(last_row, rows.pitch), device_bytes) + std::min(extent.bytes, device_bytes);
    if (reach > room) {
        refuse_value("It needs {} in its {}, {}, which has {}{}.{}", counted(std::max(reach, extent.bytes), "byte"),
                     role, name, grouped(room), offset != 0 ? " from there on" : "",
                     allocation.pitch == 0 ? padding_text(rows, extent, room) : "");
    }
    return side;
}

void require_known(const Copies& copies, const CopySide& side, const std::string& advice = {}) {
    if (side.allocation != nullptr) return;
    if (copies.modules.is_symbol(side.rows.address)) {
        refuse_value(
            "Its {} is a __device__ or __constant__ variable, which the host reaches only with "
            "cudaMemcpyToSymbol and cudaMemcpyFromSymbol.",
            side.role);
    }
    // A struct that starts with a pointer looks the same, so swapped pointers are the likelier cause.
    refuse_value("Its {} must be on the device, but it is a host pointer.{}", side.role,
                 advice.empty() ? copies.allocations.address_of_pointer_text(side.rows.first_word) : advice);
}

void check_direction(const Copies& copies, const CopySide& to, const CopySide& from, Direction direction) {
    const bool to_device = direction == Direction::HostToDevice, to_host = direction == Direction::DeviceToHost;
    const bool swapped = to_device ? from.on_device() : to_host && to.on_device();
    const std::string advice =
        swapped ? " The destination comes first: swap the pointers, or turn the direction round." : "";
    if (to_device || direction == Direction::DeviceToDevice) require_known(copies, to, advice);
    if (to_host || direction == Direction::DeviceToDevice) require_known(copies, from, advice);
}

/// The allocation that a pointer leads to, or that it would lead to without an & too many; null if there is none.
Allocation* meant_by(Allocations& allocations, Rows rows) {
    Allocation* const direct = allocations.aimed_at(rows.address);
    return direct != nullptr ? direct : allocations.aimed_at(rows.first_word);
}

/// The destination and the source, if the runtime accepts the copy.
std::pair<CopySide, CopySide> sides_of(const Copies& copies, const CopyBytes& ask) {
    try {
        for (const Rows& rows : {ask.to, ask.from})
            check_pitch(rows, ask.extent, ask.extent.rows > 1 ? CudaError::InvalidPitchValue : CudaError::InvalidValue);
        const CopySide to = side_of(copies.allocations, ask.to, ask.extent, "destination"),
                       from = side_of(copies.allocations, ask.from, ask.extent, "source");
        Call& call = copies.calls.current;
        call.what += fmt::format(", {} to {}", from.name, to.name);
        call.looks_back =
            !to.on_device() && from.allocation != nullptr && (from.on_device() || to.allocation == nullptr);
        if (const Allocation* about = (call.looks_back ? from : to).allocation) call.address = about->address;
        check_direction(copies, to, from, ask.direction);
        return {to, from};
    } catch (const CallFailed&) {
        // With the pointers the wrong way round, the source is what the copy was to fill.
        Allocation* const to = meant_by(copies.allocations, ask.to);
        const bool swapped = to == nullptr && ask.direction == Direction::HostToDevice;
        if (Allocation* const meant = swapped ? meant_by(copies.allocations, ask.from) : to) excuse(*meant);
        throw;
    }
}

/// Calls `each(slice, row, offset, bytes)` for pieces of a size that is cheap to hold.
template <class Each>
void for_each_piece(Extent extent, const Each& each) {
    for (u64 slice = 0; slice < extent.slices; ++slice) {
        for (u64 row = 0; row < extent.rows; ++row) {
            for (u64 at = 0; at < extent.bytes; at += chunk_bytes)
                each(slice, row, at, std::min(extent.bytes - at, chunk_bytes));
        }
    }
}

void store_piece(Child& child, Allocations& allocations, const CopySide& to, u64 address,
                 std::span<const std::byte> bytes, Extent extent) {
    if (!to.on_device()) return child.write(address, bytes);
    child.control().throw_if_cancelled();
    allocations.fill(*to.allocation, bytes.size());
    child.check_memory(allocations.filled_bytes());
    overwrite(to.allocation->contents, to.offset(address), bytes, extent.total());
}

/// The real runtime cannot know this, and copies all the same.
void check_heap_room(const CallLog& calls, FindingLog& findings, const CopySide& side, Extent extent) {
    const u64 reach = extent.reach(side.rows);
    if (side.rows.heap_bytes == 0 || reach <= side.rows.heap_bytes) return;
    const std::string padding = padding_text(side.rows, extent, side.rows.heap_bytes);
    findings.add_api_error(calls.current.function + " overruns the host's memory",
                           fmt::format("{} needs {} in its {}, a block from malloc or new that has at most {}.{}",
                                       calls.text(), counted(reach, "byte"), side.role, grouped(side.rows.heap_bytes),
                                       padding.empty() ? " Sizes are in bytes there too." : padding));
}

/// Whether a side of the copy starts at a variable that points to a block of just the copy's size.
bool is_pointer_variable(const CopySide& side, Extent extent) {
    constexpr u64 heap_unit = 24, page = 4096;
    const u64 bytes = extent.reach(side.rows), block = side.rows.first_word_heap_bytes;
    return side.allocation == nullptr && side.rows.heap_bytes == 0 && bytes <= block &&
           block - bytes < (bytes < 16 * page ? heap_unit : page);
}

/// The real runtime copies the variable and what lies beside it. A destination may only hold an old pointer by
/// chance, so that is a finding only if the program then crashes.
void check_pointer_variables(const Copies& copies, const CopySide& to, const CopySide& from, Extent extent) {
    // A struct that starts with a pointer is seldom this large, and then seldom as large as what that points to.
    constexpr u64 least_bytes = 32;
    const auto finding = [&](std::string_view role, std::string_view effect) {
        findings::Finding found = {
            .kind = FindingKind::ApiError,
            .title = copies.calls.current.function + " is given a pointer's address",
            .message = fmt::format("The {} of {} is the address of a pointer variable, so the copy {}.", role,
                                   copies.calls.text(), effect)};
        set_cause(found, "Pass the pointer itself, without the &.");
        return found;
    };
    if (is_pointer_variable(from, extent) && extent.bytes >= least_bytes)
        copies.findings.add_host_fault(finding("source", "takes that variable and its neighbours, and not the data"));
    Allocation* const held = to.allocation == nullptr ? meant_by(copies.allocations, to.rows) : nullptr;
    const bool holds_that_much = held != nullptr && held->bytes == extent.bytes && held->bytes >= least_bytes;
    if ((is_pointer_variable(to, extent) || holds_that_much) && !copies.calls.is_full()) {
        copies.findings.crash_cause = copies.findings.in_current_call(
            finding("destination", "overwrites that variable, and the program later crashes"));
    }
}

/// What was never set is no more so for having been copied. An unset value that reaches the host is a result.
void carry_set_bytes(UnsetCheck& unset, const CopySide& to, u64 target, const CopySide& from, u64 source, u64 bytes) {
    const bool to_host = to.allocation == nullptr || (!to.on_device() && to.allocation->kind != MemoryKind::Managed);
    if (from.allocation != nullptr) {
        if (from.on_device() || from.allocation->is_output) note_copy_out(*from.allocation, from.offset(source), bytes);
        if (to_host) unset.report_stored_values(*from.allocation, from.offset(source), bytes);
    }
    if (to.allocation == nullptr) return;
    if (from.allocation == nullptr || (to_host && from.allocation->unset))
        return mark_set(*to.allocation, to.offset(target), bytes);
    copy_set_bytes(*to.allocation, to.offset(target), *from.allocation, from.offset(source), bytes);
}

/// Notes the size of a copy or a fill that has written its bytes.
void finish_writing(const Copies& copies, const CopySide& to, Extent extent) {
    const u64 bytes = copies.calls.current.bytes = extent.total();
    if (to.on_device()) to.allocation->latest_fill = {copies.calls.text(), bytes};
}

std::string extent_text(Extent extent) {
    if (extent.rows == 1 && extent.slices == 1) return counted(extent.bytes, "byte");
    return counted(saturating_mul(extent.rows, extent.slices), "row") + " of " + counted(extent.bytes, "byte");
}

}  // namespace

Values Copies::serve(const CopyBytes& ask) const {
    Call& call = calls.current;
    call.kind = CallKind::Copy;
    call.what = extent_text(ask.extent);
    const auto [to, from] = sides_of(*this, ask);
    for (const CopySide* side : {&to, &from}) check_heap_room(calls, findings, *side, ask.extent);
    check_pointer_variables(*this, to, from, ask.extent);
    if (from.allocation != nullptr && !from.on_device()) {
        find_unseen_writes(child, *from.allocation, from.offset(from.rows.address), ask.extent.reach(from.rows));
        fill_member_gaps(*from.allocation, from.offset(from.rows.address), ask.extent.reach(from.rows));
    }
    std::vector<std::byte> piece;
    for_each_piece(ask.extent, [&](u64 slice, u64 row, u64 at, u64 bytes) {
        const u64 source = from.row_start(slice, row) + at, target = to.row_start(slice, row) + at;
        piece.resize(bytes);
        from.on_device() ? from.allocation->contents->read(from.offset(source), piece) : child.read(source, piece);
        store_piece(child, allocations, to, target, piece, ask.extent);
        carry_set_bytes(unset, to, target, from, source, bytes);
    });
    finish_writing(*this, to, ask.extent);
    for (const bool writes : {false, true}) {
        const CopySide& side = writes ? to : from;
        timeline.add_rows(side.allocation, side.rows, ask.extent, writes);
        if (side.allocation != nullptr) notes.note_rows(*side.allocation, side.rows, ask.extent, writes);
    }
    if (!to.on_device() && from.on_device()) unset.check_copied_result(*from.allocation);
    return {};
}

Values Copies::serve(const FillBytes& ask) const {
    Call& call = calls.current;
    call.kind = CallKind::Fill;
    call.what = extent_text(ask.extent);
    CopySide to;
    try {
        check_pitch(ask.to, ask.extent, CudaError::InvalidValue);
        to = side_of(allocations, ask.to, ask.extent, "destination");
        require_known(*this, to);
    } catch (const CallFailed&) {
        if (Allocation* const meant = meant_by(allocations, ask.to)) excuse(*meant);
        throw;
    }
    const auto value = static_cast<u8>(ask.value);
    call.address = to.allocation->address;
    call.what += fmt::format(" of {}, each set to {}", to.name, value);
    std::vector<std::byte> piece;
    for_each_piece(ask.extent, [&](u64 slice, u64 row, u64 at, u64 bytes) {
        const u64 target = to.row_start(slice, row) + at;
        piece.resize(bytes, std::byte{value});
        store_piece(child, allocations, to, target, piece, ask.extent);
        mark_set(*to.allocation, to.offset(target), bytes);
    });
    finish_writing(*this, to, ask.extent);
    timeline.add_rows(to.allocation, to.rows, ask.extent, true);
    notes.note_rows(*to.allocation, to.rows, ask.extent, true);
    to.allocation->byte_fill = {ask.value, calls.text()};
    return {};
}

}  // namespace gridlens::capture
