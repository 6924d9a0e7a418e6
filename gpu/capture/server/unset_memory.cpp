#include "gpu/capture/server/unset_memory.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/capture/server/launch_causes.h"

namespace gridlens::capture {
namespace {

UnsetValues& writable_unset(Allocation& allocation) {
    if (allocation.unset.use_count() != 1) {
        allocation.unset = allocation.unset ? std::make_shared<UnsetValues>(*allocation.unset)
                                            : std::make_shared<UnsetValues>(allocation.bytes);
    }
    return const_cast<UnsetValues&>(*allocation.unset);
}

void forget_stored_values(Allocation& allocation, u64 first, u64 bytes) {
    if (!allocation.unset) return;
    writable_unset(allocation).forget(first, bytes);
    if (allocation.unset->empty()) allocation.unset.reset();
}

/// Calls `each(first, end)` for every run of unset bytes, cut to the range.
template <class Each>
void for_each_gap(const ByteSet& set, u64 first, u64 end, const Each& each) {
    while ((first = set.find(first, false)) < end) {
        const u64 stop = std::min(set.find(first, true), end);
        each(first, stop);
        first = stop;
    }
}

void note_known_pages(Allocation& allocation, u64 first, u64 bytes) {
    if (allocation.known_pages.size() == 0)
        allocation.known_pages = ByteSet(ceil_div(allocation.bytes, UsedPage::size), false);
    const u64 page = first / UsedPage::size;
    allocation.known_pages.add(page, ceil_div(first + bytes, UsedPage::size) - page);
}

/// Whether the program has used a page that neither a hook nor Gridlens knows of.
bool has_unknown_page(Session& session, const Allocation& allocation, u64 first, u64 bytes) {
    if (!session.child.shows_pages() || allocation.known_pages.count() * UsedPage::size >= allocation.bytes)
        return false;
    const u64 start = first - first % UsedPage::size;
    for (const HostBytes& run : session.child.used_pages({allocation.address + start, first + bytes - start})) {
        for (u64 at = start + run.address; at < start + run.address + run.bytes; at += UsedPage::size) {
            const bool known =
                allocation.known_pages.size() != 0 && allocation.known_pages.has_any(at / UsedPage::size, 1);
            if (!known && !allocation.set->has_any(at, std::min(UsedPage::size, allocation.bytes - at))) return true;
        }
    }
    return false;
}

/// Whether a byte that counts as unset has changed. It starts as 0, and only a stored unset value differs from that.
bool has_stray_value(Session& session, const Allocation& allocation, u64 first, u64 bytes) {
    constexpr u64 bytes_at_once = u64{4} << 20;
    std::vector<std::byte> now, before;
    bool found = false;
    for (u64 start = first, end = first + bytes; start < end && !found; start += bytes_at_once) {
        now.resize(std::min(end - start, bytes_at_once));
        if (allocation.set->has_all(start, now.size())) continue;
        session.child.read(allocation.address + start, now);
        before.assign(now.size(), std::byte{});
        if (allocation.unset && allocation.contents) allocation.contents->read(start, before);
        for_each_gap(*allocation.set, start, start + now.size(), [&](u64 from, u64 to) {
            found |= !std::ranges::equal(std::span(now).subspan(from - start, to - from),
                                         std::span(before).subspan(from - start, to - from));
        });
    }
    return found;
}

/// A part that is set has `unwritten`, and memory that no launch was given is no result.
void check_read_result_is_set(Session& session, const Allocation& allocation) {
    if (allocation.set->count() != 0 || allocation.unset || allocation.view.name.empty() || !allocation.judged) return;
    const std::string name = name_of(allocation, session.capture);
    add_host_finding(
        session,
        {.kind = FindingKind::UninitializedRead,
         .severity = findings::Severity::Warning,
         .space = MemorySpace::Global,
         .array = name,
         .elements = allocation.view.elements(),
         .title = fmt::format("Nothing has set `{}`", name),
         .message = fmt::format("Host code reads `{}`{}, but nothing has set any of its {}: no thread of a launch that "
                                "was given it stored to it.",
                                name, on_line_text(session.capture, session.call.where),
                                counted(allocation.view.elements(), "element"))});
}

}  // namespace

void mark_set(Allocation& allocation, u64 first, u64 bytes) {
    if (!allocation.set->has_all(first, bytes)) allocation.writable_set().add(first, bytes);
    forget_stored_values(allocation, first, bytes);
}

void copy_set_bytes(Allocation& to, u64 to_first, const Allocation& from, u64 from_first, u64 bytes) {
    // A variable always has a value, and the program's own memory is written in ways that no hook sees.
    if (to.module || to.kind == MemoryKind::Registered) return mark_set(to, to_first, bytes);
    to.writable_set().copy(to_first, *from.set, from_first, bytes);
    if (!from.unset) return forget_stored_values(to, to_first, bytes);
    UnsetValues& values = writable_unset(to);
    values.copy(to_first, *from.unset, from_first, bytes);
    if (values.empty()) to.unset.reset();
}

void excuse(Allocation& allocation) {
    if (allocation.freed) return;
    mark_set(allocation, 0, allocation.bytes);
    allocation.judged = false;
}

void note_host_write(Allocation& allocation, u64 first, u64 bytes) {
    mark_set(allocation, first, bytes);
    allocation.host_wrote = true;
}

void note_host_read(Session& session, Allocation& allocation, u64 first, u64 bytes) {
    if (!allocation.set->full()) note_known_pages(allocation, first, bytes);
    if (allocation.is_output) note_copy_out(allocation, first, bytes);
    report_stored_values(session, allocation, first, bytes);
    if (allocation.set->count() == 0 && !allocation.view.name.empty()) {
        find_unseen_writes(session, allocation, first, bytes);
        check_read_result_is_set(session, allocation);
    }
}

void find_unseen_writes(Session& session, Allocation& allocation, u64 first, u64 bytes) {
    if (!allocation.on_host() || allocation.freed || allocation.set->has_all(first, bytes)) return;
    if (has_unknown_page(session, allocation, first, bytes) || has_stray_value(session, allocation, first, bytes))
        mark_set(allocation, 0, allocation.bytes);
    note_known_pages(allocation, first, bytes);
}

void fill_member_gaps(Allocation& allocation, u64 first, u64 bytes) {
    constexpr u64 smallest_member = 8, largest_member = 256;
    if (!allocation.host_wrote || allocation.freed || allocation.unset || allocation.set->has_all(first, bytes)) return;
    std::vector<std::pair<u64, u64>> gaps;
    for_each_gap(*allocation.set, first - std::min(first, largest_member + 1),
                 std::min(first + bytes + largest_member + 1, allocation.bytes), [&](u64 from, u64 to) {
                     const bool is_near = from < first + bytes && to > first;
                     if (is_near && to - from >= smallest_member && to - from <= largest_member)
                         gaps.emplace_back(from, to - from);
                 });
    for (const auto& [from, count] : gaps) allocation.writable_set().add(from, count);
}

void word_stored_values(Session& session, const Reach& reach, const Record& record,
                        const std::shared_ptr<const Job>& kept) {
    std::erase_if(session.stored_values, [](const auto& entry) { return entry.first.use_count() == 1; });
    const CapturedLaunch& launch = session.capture.launches.back();
    for (const std::shared_ptr<const UnsetValues>& values : record.cells.unset) {
        if (!values) continue;
        for (const UnsetValues::Layer& layer : values->layers()) {
            if (session.stored_values.contains(layer.fault)) continue;
            Record alone = record;
            alone.launches[0].faults = {*layer.fault};
            std::vector<findings::Finding> worded = findings::verdict_of_faults(reach.job, alone).findings;
            const auto finding = std::ranges::find(worded, FindingKind::UninitializedRead, &findings::Finding::kind);
            if (finding == worded.end()) continue;
            finding->launch = session.capture.launches.size() - 1;
            find_host_cause(session, reach, *finding);
            session.stored_values[layer.fault] = {
                {std::move(*finding), true, launch.call, session.capture.units[launch.unit].file}, kept};
        }
    }
}

void report_stored_values(Session& session, const Allocation& allocation, u64 first, u64 bytes) {
    if (!allocation.unset || !allocation.judged) return;
    for (const UnsetValues::Explanation& fault : allocation.unset->faults_in(first, bytes)) {
        const auto stored = session.stored_values.find(fault);
        if (stored == session.stored_values.end()) continue;
        const auto& [found, job] = stored->second;
        const findings::Finding& finding = found.finding;
        // An origin that has a finding from this launch or a later one needs no second.
        const auto is_same = [&](const ProgramFinding& other) {
            return other.in_launch && other.finding.kind == finding.kind && other.finding.launch >= finding.launch &&
                   other.finding.space == finding.space && other.finding.array == finding.array;
        };
        const bool is_new = session.seen.emplace(finding.kind, finding.array, finding.line).second;
        if (!is_new || std::ranges::any_of(session.capture.findings, is_same)) continue;
        session.capture.findings.push_back(found);
        if (!job) continue;
        // Its replay then marks the cells that hold the unset values.
        const auto shown = std::make_shared<Job>(*job);
        shown->leaves_results = true;
        session.capture.launches[finding.launch].job = shown;
    }
}

}  // namespace gridlens::capture
