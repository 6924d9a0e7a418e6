#include "gpu/capture/server/unset_check.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/capture/server/launch_causes.h"

namespace gridlens::capture {
namespace {

UnsetValues& writable_unset(Allocation& allocation) {
    if (!allocation.unset) allocation.unset = std::make_shared<UnsetValues>(allocation.bytes);
    if (allocation.unset.use_count() != 1) allocation.unset = std::make_shared<UnsetValues>(*allocation.unset);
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
bool has_unknown_page(Child& child, const Allocation& allocation, u64 first, u64 bytes) {
    if (allocation.known_pages.count() * UsedPage::size >= allocation.bytes) return false;
    const u64 start = first - first % UsedPage::size;
    for (const HostBytes& run : child.used_pages({allocation.address + start, first + bytes - start})) {
        for (u64 at = start + run.address; at < start + run.address + run.bytes; at += UsedPage::size) {
            const bool known =
                allocation.known_pages.size() != 0 && allocation.known_pages.has_any(at / UsedPage::size, 1);
            if (!known && !allocation.set->has_any(at, std::min(UsedPage::size, allocation.bytes - at))) return true;
        }
    }
    return false;
}

/// Whether a byte that counts as unset has changed. It starts as 0, and only a stored unset value differs from that.
bool has_stray_value(Child& child, const Allocation& allocation, u64 first, u64 bytes) {
    constexpr u64 bytes_at_once = u64{256} << 10;
    std::vector<std::byte> now, before;
    bool found = false;
    for (u64 start = first, end = first + bytes; start < end && !found; start += bytes_at_once) {
        now.resize(std::min(end - start, bytes_at_once));
        if (allocation.set->has_all(start, now.size())) continue;
        child.read(allocation.address + start, now);
        before.assign(now.size(), std::byte{});
        if (allocation.unset && allocation.contents) allocation.contents->read(start, before);
        for_each_gap(*allocation.set, start, start + now.size(), [&](u64 from, u64 to) {
            found |= !std::ranges::equal(std::span(now).subspan(from - start, to - from),
                                         std::span(before).subspan(from - start, to - from));
        });
    }
    return found;
}

}  // namespace

void mark_set(Allocation& allocation, u64 first, u64 bytes) {
    if (!allocation.set->has_all(first, bytes)) allocation.writable_set().add(first, bytes);
    forget_stored_values(allocation, first, bytes);
}

void mark_unset(Allocation& allocation, UnsetValues::Layer layer) {
    if (layer.bytes.count() == 0) return;
    layer.bytes.for_each_run([&](u64 first, u64 bytes) { allocation.writable_set().assign(first, bytes, false); });
    writable_unset(allocation).add(std::move(layer));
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

void find_unseen_writes(Child& child, Allocation& allocation, u64 first, u64 bytes) {
    if (!allocation.on_host() || allocation.freed || allocation.set->has_all(first, bytes)) return;
    if (has_unknown_page(child, allocation, first, bytes) || has_stray_value(child, allocation, first, bytes))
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

void UnsetCheck::word_stored_values(const FinishedLaunch& launch) {
    std::erase_if(stored_values_, [](const auto& entry) { return entry.first.use_count() == 1; });
    for (const std::shared_ptr<const UnsetValues>& values : launch.record.cells.unset) {
        if (!values) continue;
        for (const UnsetValues::Layer& layer : values->layers()) {
            if (stored_values_.contains(layer.fault)) continue;
            Record alone = launch.record;
            alone.launches[0].faults = {*layer.fault};
            std::vector<findings::Finding> worded = findings::verdict_of_faults(launch.job, alone).findings;
            const auto finding = std::ranges::find(worded, FindingKind::UninitializedRead, &findings::Finding::kind);
            if (finding == worded.end()) continue;
            find_host_cause(launch, *finding);
            stored_values_[layer.fault] = {launches_.in_launch(launch.number, std::move(*finding)), launch.kept};
        }
    }
}

UnsetValues::Explanation UnsetCheck::explanation_for(findings::Finding finding, u64 array_elements, u64 first_index) {
    // A kernel that goes on to use such a value words its own finding from this.
    Fault fault = {.kind = FindingKind::UninitializedRead,
                   .array = finding.array,
                   .array_elements = array_elements,
                   .elements = finding.elements,
                   .index = static_cast<i64>(first_index),
                   .line = calls_.current.where.line};
    fault.evidence.unset = {.use = UnsetUse::Result,
                            .origin_line = fault.line,
                            .element = fmt::format("{}[{}]", fault.array, first_index),
                            .kernel = calls_.current.function};
    std::erase_if(stored_values_, [](const auto& entry) { return entry.first.use_count() == 1; });
    auto explanation = std::make_shared<const Fault>(std::move(fault));
    if (!calls_.is_full()) stored_values_[explanation] = {findings_.in_current_call(std::move(finding))};
    return explanation;
}

void UnsetCheck::report_stored_value(const UnsetValues::Explanation& fault) {
    const auto stored = stored_values_.find(fault);
    if (stored == stored_values_.end()) return;
    const auto& [found, job] = stored->second;
    const findings::Finding& finding = found.finding;
    // An origin that has a finding from this launch or a later one needs no second.
    const auto is_same = [&](const ProgramFinding& other) {
        return other.in_launch && other.finding.kind == finding.kind && other.finding.launch >= finding.launch &&
               other.finding.space == finding.space && other.finding.array == finding.array;
    };
    if (!findings_.is_first(finding) || std::ranges::any_of(findings_.all, is_same)) return;
    findings_.all.push_back(found);
    if (!job) return;
    // The launch's replay then marks the cells that hold the unset values.
    const auto shown = std::make_shared<Job>(*job);
    shown->leaves_results = true;
    launches_.all[finding.launch].job = shown;
}

void UnsetCheck::report_stored_values(const Allocation& allocation, u64 first, u64 bytes) {
    if (!allocation.unset || !allocation.judged) return;
    for (const UnsetValues::Explanation& fault : allocation.unset->faults_in(first, bytes)) report_stored_value(fault);
}

// A part that is set has `unwritten`, and memory that no launch was given is no result.
void UnsetCheck::report_if_nothing_is_set(const Allocation& allocation, std::string_view use) {
    if (allocation.set->count() != 0 || allocation.view.name.empty() || !allocation.judged) return;
    const u64 elements = allocation.view.elements();
    findings_.add_host_fault(
        {.kind = FindingKind::UninitializedRead,
         .severity = findings::Severity::Warning,
         .elements = elements,
         .title = "Nothing has set " + allocation.quoted_name(),
         .message =
             fmt::format("{}, but nothing has set any of its {}: no thread of a launch that was given it stored to it.",
                         use, counted(elements, "element"))},
        &allocation);
}

void UnsetCheck::check_copied_result(const Allocation& allocation) {
    if (allocation.latest_use && allocation.latest_use->writes) return;
    report_if_nothing_is_set(allocation,
                             fmt::format("{} copies {} to the host", calls_.text(), allocation.quoted_name()));
}

void UnsetCheck::check_host_read(Allocation& allocation, u64 first, u64 bytes) {
    if (!allocation.set->full()) note_known_pages(allocation, first, bytes);
    report_stored_values(allocation, first, bytes);
    if (allocation.set->count() != 0 || allocation.view.name.empty()) return;
    find_unseen_writes(child_, allocation, first, bytes);
    if (!allocation.unset)
        report_if_nothing_is_set(allocation, "Host code reads " + allocation.quoted_name() + calls_.on_line());
}

}  // namespace gridlens::capture
