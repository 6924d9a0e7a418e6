// What host code has done to managed and pinned memory between two runtime calls.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "gpu/capture/server/host_notes.h"
#include "gpu/capture/server/order.h"
#include "gpu/capture/server/unset_memory.h"

namespace gridlens::capture {
namespace {

using model::host::ByteRun;
using Runs = std::vector<ByteRun>;

template <class T>
std::vector<T> read_list(Session& session, HostBytes bytes, u64 most) {
    std::vector<T> list(std::min(bytes.bytes / sizeof(T), most));
    session.child.read(bytes.address, std::as_writable_bytes(std::span(list)));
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

/// The same runs, by the allocation that they lie in and from its start. What lies in none is left out.
std::vector<std::pair<Allocation*, Runs>> by_allocation(Session& session, const Runs& addresses) {
    std::vector<std::pair<Allocation*, Runs>> parts;
    for (ByteRun run : addresses) {
        while (run.first < run.end) {
            const bool same = !parts.empty() && parts.back().first->holds(run.first);
            Allocation* const allocation = same ? parts.back().first : session.allocations.next_from(run.first);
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

/// Collects the uses of several instructions, for one entry in the timeline for each array.
class Touches {
public:
    void add(u32 array, bool writes, const Runs& runs) {
        Runs& all = arrays_[array][writes ? 0 : 1];
        all.insert(all.end(), runs.begin(), runs.end());
    }

    /// `listed` and `polled` go to the first entry.
    void log(HostLog& log, std::optional<std::size_t> listed = {}, std::optional<std::size_t> polled = {}) {
        for (auto& [array, kinds] : std::exchange(arrays_, {})) {
            model::host::Call touch = {.type = model::host::CallType::HostAccess,
                                       .function = std::string(host_code_name),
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
                for (const ByteRun& run : joined)
                    touch.uses.push_back({array, run.first, run.end - run.first, 0, writes});
                touch.amount = std::max(touch.amount, bytes);
            }
            add_log_entry(log, std::move(touch));
        }
    }

private:
    std::map<u32, std::array<Runs, 2>> arrays_;  ///< written, and read
};

/// A kernel that waits for host code cannot end here, where it runs before the host goes on.
void refuse_signal_to_stuck_kernel(Session& session, const Allocation& allocation) {
    const std::optional<StuckLaunch>& stuck = session.order.stuck;
    if (!stuck || std::ranges::count(stuck->allocations, allocation.address) == 0) return;
    std::erase_if(session.capture.findings, [&stuck](const ProgramFinding& found) {
        return found.in_launch && found.finding.launch == stuck->launch &&
               found.finding.kind == FindingKind::NoProgress;
    });
    throw Unsupported(fmt::format(
        "The kernel `{}` waits for host code to write `{}`. Gridlens runs each kernel to its end before the host goes "
        "on, so it cannot judge this program.",
        session.capture.launches[stuck->launch].kernel, name_of(allocation, session.capture)));
}

/// Host code that writes just what a launch has left is doing its share of the work, such as the last few elements.
void note_host_share(Allocation& allocation, const Runs& runs) {
    const auto is_touched = [&](const ByteRun& run) {
        return allocation.touched->has_any(run.first, run.end - run.first);
    };
    if (!allocation.latest_use || !allocation.latest_use->untouched || std::ranges::any_of(runs, is_touched)) return;
    const auto touched = std::make_shared<ByteSet>(*allocation.touched);
    for (const ByteRun& run : runs) touched->add(run.first, run.end - run.first);
    allocation.touched = touched;
    if (touched->full()) allocation.latest_use->untouched.reset();
}

void take_site(Session& session, const HostAccessSite& site, const Runs& addresses, bool in_callback,
               Touches& touches) {
    Capture& capture = session.capture;
    const bool writes = site.use == HostUse::Write || site.use == HostUse::Signal;
    const auto parts = by_allocation(session, addresses);
    if (parts.empty()) return;
    session.call = {.function = std::string(host_code_name),
                    .what = (writes ? "writes " : "reads ") + name_of(*parts[0].first, capture),
                    .where = user_line(session, site.callers),
                    .address = parts[0].first->address,
                    .looks_back = true};
    const std::size_t findings_before = capture.findings.size();
    model::host::Footprint footprint;
    for (const auto& [allocation, runs] : parts) {
        if (site.use == HostUse::Signal) refuse_signal_to_stuck_kernel(session, *allocation);
        for (const ByteRun& run : runs) {
            writes ? note_host_write(*allocation, run.first, run.end - run.first)
                   : note_host_read(session, *allocation, run.first, run.end - run.first);
        }
        if (writes) note_host_share(*allocation, runs);
        if (writes) allocation->byte_fill.reset();
        if (!writes) note_output_read(session, *allocation);
        footprint.accesses.push_back({logged_array(session, *allocation), runs, writes, site.use >= HostUse::Poll});
    }
    model::host::RaceCheck& races = session.order.races;
    const std::string place = on_line_text(capture, session.call.where);
    model::host::RaceCheck::Result result;
    if (in_callback) {
        result.races = races.add_to_callback(place, footprint);
    } else {
        result = races.add({.type = model::host::CallType::HostAccess}, session.log.entries, place, footprint);
    }
    report_races(session, result.races);

    const bool found = capture.findings.size() != findings_before;
    // The timeline does not draw what a host function uses, except to mark a finding.
    if (in_callback && !found) return;
    if (found || result.polled) touches.log(session.log);
    for (const model::host::Access& access : footprint.accesses) touches.add(access.array, writes, access.runs);
    if (found) capture.calls.push_back(session.call);
    if (found || result.polled)
        touches.log(session.log, found ? std::optional(capture.calls.size() - 1) : std::nullopt, result.polled);
}

}  // namespace

Values serve(Session& session, const UsedMemory& ask) {
    const auto sites = read_list<HostAccessSite>(session, ask.sites, most_sites);
    const auto pages = read_list<UsedPage>(session, ask.pages, most_used_pages);
    std::vector<std::vector<const UsedPage*>> pages_of(sites.size());
    for (const UsedPage& page : pages) {
        if (page.site < sites.size()) pages_of[page.site].push_back(&page);
    }
    Touches touches;
    // A poll may be what the other instructions have waited for.
    for (const bool polls : {true, false}) {
        for (std::size_t site = 0; site < sites.size(); ++site) {
            if ((sites[site].use == HostUse::Poll) != polls) continue;
            std::ranges::sort(pages_of[site], {}, &UsedPage::address);
            Runs addresses;
            for (const UsedPage* page : pages_of[site]) append_addresses(addresses, *page);
            take_site(session, sites[site], addresses, ask.in_callback, touches);
        }
    }
    touches.log(session.log);
    return {};
}

}  // namespace gridlens::capture
