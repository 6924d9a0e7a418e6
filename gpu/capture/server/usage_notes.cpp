#include "gpu/capture/server/usage_notes.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"

namespace gridlens::capture {
namespace {

/// Whether the value can hardly be meant as a pattern of bytes for numbers of this kind.
bool looks_like_an_element(int value, ScalarKind kind) {
    constexpr int large = 0x7f, half_large = 0x3f;
    if (value < -128 || value > 255) return true;
    if (kind == ScalarKind::Float) return value != 0 && value < large;
    return value < -1 ? value != -128 : value > 0 && value < large && value != half_large;
}

/// Rows that lie together in every use do no harm, so it takes a use of each kind.
void blame_pitch(std::vector<ProgramFinding>& all, const Allocation& allocation) {
    if (!allocation.pitch_ignored || !allocation.pitch_used) return;
    bool blamed = false;
    for (ProgramFinding& found : all) {
        findings::Finding& finding = found.finding;
        const bool follows = finding.kind == FindingKind::Unwritten || finding.kind == FindingKind::UninitializedRead;
        if (!follows || finding.space != MemorySpace::Global || finding.array != allocation.view.name) continue;
        set_cause(finding, allocation.pitch_ignored->finding.cause);
        blamed = true;
    }
    if (!blamed) all.push_back(*allocation.pitch_ignored);
}

}  // namespace

void UsageNotes::note_byte_fill(const Allocation& allocation, const ByteFill& fill, std::size_t launch) {
    const ValueType& type = allocation.view.type;
    if (type.scalars.empty()) return;
    const Scalar& scalar = type.scalars[0];
    if (scalar.bytes == 1 || scalar.kind == ScalarKind::Pointer || !looks_like_an_element(fill.value, scalar.kind))
        return;
    const std::vector bytes(scalar.bytes, static_cast<std::byte>(fill.value));
    const std::string name = allocation.name();
    if (!noted_fills_.insert(fill.call + name).second) return;
    findings_.notes.push_back(
        {launch,
         fmt::format("{} sets bytes, not elements, so each number in `{}` starts as {} and not as {}. To give every "
                     "element a value, copy it from the host or use a kernel.",
                     fill.call, name, value_text(scalar_type({}, scalar.kind, scalar.bytes), bytes), fill.value)});
}

/// The current call runs the allocation's rows together.
void UsageNotes::note_ignored_pitch(Allocation& allocation, const std::string& subject, std::string_view advice) {
    if (allocation.pitch_ignored || calls_.is_full()) return;
    const std::string name = allocation.quoted_name();
    findings::Finding finding = {
        .kind = FindingKind::ApiError,
        .severity = findings::Severity::Warning,
        .space = MemorySpace::Global,
        .array = allocation.name(),
        .title = fmt::format("The pitch of {} is ignored", name),
        .message = fmt::format("The program's uses of {} disagree on where its rows are.", name)};
    set_cause(finding, fmt::format("{}{} ignores the pitch of {}, whose rows are {} apart and not {}: {}.", subject,
                                   calls_.on_line(), name, counted(allocation.pitch, "byte"),
                                   grouped(allocation.row_bytes), advice));
    allocation.pitch_ignored = findings_.in_current_call(std::move(finding));
}

/// Notes whether the latest launch went by the pitch, or ran its rows together.
void UsageNotes::note_launch_rows(Allocation& allocation, const model::host::Footprint& footprint) {
    const u64 rows = allocation.bytes / allocation.pitch;
    bool uses_padding = false;
    u64 end = 0;
    for (const model::host::Access& access : footprint.accesses) {
        if (access.array != allocation.array) continue;
        end = std::max(end, access.runs.back().end);
        const auto past = std::ranges::upper_bound(access.runs, allocation.row_bytes, {}, &model::host::ByteRun::end);
        uses_padding |= past != access.runs.end() && past->first < allocation.pitch;
    }
    if (end > allocation.pitch && !uses_padding) allocation.pitch_used = true;
    // A stencil may leave out the last row, but a launch that uses less may be borrowing the memory for other data.
    const u64 unpadded = rows * allocation.row_bytes;
    if (uses_padding && end <= unpadded && end + 2 * allocation.row_bytes > unpadded) {
        note_ignored_pitch(allocation, '`' + calls_.current.function + '`',
                           "find a row as (char*)pointer + row * pitch");
    }
}

void UsageNotes::note_launch(const FinishedLaunch& launch, std::size_t buffer,
                             const model::host::Footprint& footprint) {
    Allocation& allocation = *launch.allocations[buffer];
    const LaunchSummary& whole = launch.summary();
    const BufferSummary& summary = whole.buffers[buffer];
    if (summary.read + summary.written == 0) return;
    if (!calls_.current.library.empty()) {
        // What a library leaves unread is its own affair.
        allocation.byte_fill.reset();
        allocation.unread.reset();
        allocation.is_output |= summary.written != 0;
        return;
    }
    const bool only_atomics = summary.written != 0 && summary.store_line == 0;
    const std::optional<ByteFill> fill = std::exchange(allocation.byte_fill, std::nullopt);
    if (fill && (summary.read != 0 || only_atomics)) note_byte_fill(allocation, *fill, launch.number);
    if (allocation.pitch > allocation.row_bytes) note_launch_rows(allocation, footprint);
    // Memory that its last launch also reads is working room, if only kernels have filled it, or if the launch boils it
    // down to a smaller result, as a sum in place does.
    const auto is_smaller_result = [&summary](const BufferSummary& other) {
        return other.written != 0 && other.written < summary.written;
    };
    const bool is_scratch = summary.read != 0 && ((allocation.filled == 0 && !allocation.host_wrote) ||
                                                  std::ranges::any_of(whole.buffers, is_smaller_result));
    // Blocks use a lock, a counter or each other's partial results themselves.
    const auto has_stores = [](const BufferSummary& other) { return other.store_line != 0; };
    const bool links_blocks = !whole.blocks_independent &&
                              (summary.read != 0 || (only_atomics && std::ranges::any_of(whole.buffers, has_stores)));
    allocation.unread =
        summary.written == 0 || is_scratch || links_blocks ? std::nullopt : std::optional(UnreadOutput{launch.number});
    allocation.is_output |= summary.written != 0;
}

void UsageNotes::note_read(Allocation& allocation) {
    const std::optional<UnreadOutput> output = std::exchange(allocation.unread, std::nullopt);
    if (!output || output->overwritten_by.empty()) return;
    findings_.notes_if_successful.push_back(
        {output->launch,
         fmt::format("What this launch writes to `{}` is lost: {} overwrites it before anything reads it.",
                     allocation.name(), output->overwritten_by)});
}

void UsageNotes::note_rows(Allocation& allocation, Rows rows, Extent extent, bool writes) {
    if (writes) allocation.byte_fill.reset();
    if (writes && allocation.unread && calls_.current.bytes == allocation.bytes)
        allocation.unread->overwritten_by = calls_.text();
    if (!writes) note_read(allocation);
    if (allocation.pitch <= allocation.row_bytes) return;
    const bool has_rows = extent.rows * extent.slices > 1;
    const u64 unpadded = allocation.bytes / allocation.pitch * allocation.row_bytes;
    if (has_rows && rows.pitch == allocation.pitch) {
        allocation.pitch_used = true;
    } else if (has_rows ? rows.pitch == allocation.row_bytes
                        : extent.bytes == unpadded && unpadded > allocation.row_bytes) {
        const char* advice =
            has_rows ? "pass the pitch that the allocation returned" : "use its 2D form, with the pitch";
        note_ignored_pitch(allocation, calls_.current.function, advice);
    }
}

void UsageNotes::conclude(const Allocation& allocation) {
    blame_pitch(findings_.all, allocation);
    // Host code may pass a struct to a function without a hook.
    const bool may_be_read_unseen = allocation.on_host() && !allocation.view.type.is_scalar();
    if (!allocation.unread || !allocation.judged || may_be_read_unseen || allocation.module) return;
    findings_.notes_if_successful.push_back(
        {allocation.unread->launch,
         fmt::format("Nothing reads what this launch writes to `{}`. If that is a result, {}.", allocation.name(),
                     allocation.on_host() ? "the host reads another array in its place"
                                          : "the copy back is missing, or copies another array")});
}

}  // namespace gridlens::capture
