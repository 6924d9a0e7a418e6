#include "gpu/capture/server/host_accesses.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "gpu/capture/server/unwritten_check.h"

namespace gridlens::capture {
namespace {

using model::host::ByteRun;
using Runs = std::vector<ByteRun>;

template <class T>
std::vector<T> read_list(Child& child, HostBytes bytes, u64 most) {
    std::vector<T> list(std::min(bytes.bytes / sizeof(T), most));
    child.read(bytes.address, std::as_writable_bytes(std::span(list)));
    return list;
}

void append_run(Runs& runs, ByteRun run, u64 joined_gap = 0) {
    if (!runs.empty() && run.first <= runs.back().end + joined_gap) {
        runs.back().end = std::max(runs.back().end, run.end);
    } else {
        runs.push_back(run);
    }
}

void append_addresses(Runs& runs, const UsedPage& page) {
    for (u64 word = 0; word < page.bytes.size(); ++word) {
        const u64 start = page.address + word * 64;
        for (u64 left = page.bytes[word]; left != 0;) {
            const int first = std::countr_zero(left), end = first + std::countr_one(left >> first);
            append_run(runs, {start + first, start + end});
            left = end == 64 ? 0 : left >> end << end;
        }
    }
}

/// The runs of addresses, by the allocation that they lie in and from its start. What lies in none is left out.
std::vector<std::pair<Allocation*, Runs>> by_allocation(Allocations& allocations, const Runs& addresses) {
    std::vector<std::pair<Allocation*, Runs>> parts;
    for (ByteRun run : addresses) {
        while (run.first < run.end) {
            const bool same = !parts.empty() && parts.back().first->holds(run.first);
            Allocation* const allocation = same ? parts.back().first : allocations.next_from(run.first);
            if (allocation == nullptr || allocation->freed || !allocation->on_host()) break;
            const u64 first = std::max(run.first, allocation->address);
            run.first = std::min(run.end, allocation->address + allocation->bytes);
            if (first >= run.first) break;
            if (parts.empty() || parts.back().first != allocation) parts.emplace_back(allocation, Runs());
            parts.back().second.push_back({first - allocation->address, run.first - allocation->address});
        }
    }
    return parts;
}

/// What several instructions have written and read, by array, until it goes into the timeline.
using PendingUses = std::map<u32, std::array<Runs, 2>>;

/// Empties `pending` into one entry in the timeline for each array. `listed` and `polled` go to the first entry.
void log_uses(PendingUses& pending, TimelineLog& timeline, std::optional<std::size_t> listed = {},
              std::optional<std::size_t> polled = {}) {
    for (auto& [array, kinds] : std::exchange(pending, {})) {
        model::host::Call entry = {.type = model::host::CallType::HostAccess,
                                   .function = std::string(model::host::host_code_name),
                                   .listed = std::exchange(listed, {}),
                                   .polled = std::exchange(polled, {})};
        for (const bool writes : {true, false}) {
            Runs &runs = kinds[writes ? 0 : 1], exact, joined;
            std::ranges::sort(runs, {}, &ByteRun::first);
            for (const ByteRun& run : runs) append_run(exact, run);
            u64 bytes = 0;
            for (const ByteRun& run : exact) {
                bytes += run.end - run.first;
                append_run(joined, run, model::host::page_bytes - 1);
            }
            for (const ByteRun& run : joined) entry.uses.push_back({array, run.first, run.end - run.first, 0, writes});
            entry.amount = std::max(entry.amount, bytes);
        }
        timeline.add_entry(std::move(entry));
    }
}

/// A kernel that waits for host code cannot end here, where it runs before the host goes on.
void refuse_signal_to_stuck_kernel(const std::optional<StuckLaunch>& stuck, FindingLog& findings,
                                   const Allocation& allocation) {
    if (!stuck || std::ranges::count(stuck->allocations, allocation.address) == 0) return;
    std::erase_if(findings.all, [&stuck](const ProgramFinding& found) {
        return found.in_launch && found.finding.launch == stuck->launch &&
               found.finding.kind == FindingKind::NoProgress;
    });
    throw Unsupported(fmt::format(
        "The kernel `{}` waits for host code to write `{}`. Gridlens runs each kernel to its end before the host goes "
        "on, so it cannot judge this program.",
        stuck->kernel, allocation.name()));
}

void take_writes(Allocation& allocation, const Runs& runs) {
    for (const ByteRun& run : runs) mark_set(allocation, run.first, run.end - run.first);
    note_host_share(allocation, runs);
    allocation.host_wrote = true;
    allocation.byte_fill.reset();
}

void take_reads(UnsetCheck& unset, UsageNotes& notes, Allocation& allocation, const Runs& runs) {
    for (const ByteRun& run : runs) {
        if (allocation.is_output) note_copy_out(allocation, run.first, run.end - run.first);
        unset.check_host_read(allocation, run.first, run.end - run.first);
    }
    notes.note_read(allocation);
}

void take_site(const HostAccesses& host, const HostAccessSite& site, const Runs& addresses, bool in_callback,
               PendingUses& pending) {
    const bool writes = site.use == HostUse::Write || site.use == HostUse::Signal;
    const auto parts = by_allocation(host.allocations, addresses);
    if (parts.empty()) return;
    host.calls.current = {.function = std::string(model::host::host_code_name),
                          .what = (writes ? "writes " : "reads ") + parts[0].first->name(),
                          .where = host.sources.line_of(site.callers),
                          .address = parts[0].first->address,
                          .looks_back = true};
    const std::size_t findings_before = host.findings.all.size();
    model::host::Footprint footprint;
    for (const auto& [allocation, runs] : parts) {
        if (site.use == HostUse::Signal) refuse_signal_to_stuck_kernel(host.device.stuck, host.findings, *allocation);
        writes ? take_writes(*allocation, runs) : take_reads(host.unset, host.notes, *allocation, runs);
        footprint.accesses.push_back({host.timeline.array_of(*allocation), runs, writes, site.use >= HostUse::Poll});
    }
    const std::optional<std::size_t> polled = host.order.judge_host_code(footprint, in_callback);

    const bool found = host.findings.all.size() != findings_before;
    // The timeline does not draw what a host function uses, except to mark a finding.
    if (in_callback && !found) return;
    if (found || polled) log_uses(pending, host.timeline);
    for (const model::host::Access& access : footprint.accesses)
        std::ranges::copy(access.runs, std::back_inserter(pending[access.array][writes ? 0 : 1]));
    if (found || polled)
        log_uses(pending, host.timeline, found ? std::optional(host.calls.list_current()) : std::nullopt, polled);
}

}  // namespace

Values HostAccesses::serve(const UsedMemory& ask) const {
    const auto sites = read_list<HostAccessSite>(child, ask.sites, most_sites);
    const auto pages = read_list<UsedPage>(child, ask.pages, most_used_pages);
    std::vector<std::vector<const UsedPage*>> pages_of(sites.size());
    for (const UsedPage& page : pages) {
        if (page.site < sites.size()) pages_of[page.site].push_back(&page);
    }
    PendingUses pending;
    // A poll may be what the other instructions have waited for.
    for (const bool polls : {true, false}) {
        for (std::size_t site = 0; site < sites.size(); ++site) {
            if ((sites[site].use == HostUse::Poll) != polls) continue;
            std::ranges::sort(pages_of[site], {}, &UsedPage::address);
            Runs addresses;
            for (const UsedPage* page : pages_of[site]) append_addresses(addresses, *page);
            take_site(*this, sites[site], addresses, ask.in_callback, pending);
        }
    }
    log_uses(pending, timeline);
    return {};
}

}  // namespace gridlens::capture
