#include "gpu/model/host_races.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace gridlens::model::host {
namespace {

/// Of one stream. Older work is forgotten.
constexpr std::size_t most_pending_calls = 4096, most_pending_runs = std::size_t{4} << 20;

bool overlap(const Access& a, const Access& b) {
    if (a.array != b.array) return false;
    const bool a_is_shorter = a.runs.size() < b.runs.size();
    const std::vector<ByteRun>&few = a_is_shorter ? a.runs : b.runs, &many = a_is_shorter ? b.runs : a.runs;
    return std::ranges::any_of(few, [&many](const ByteRun& run) {
        const auto next = std::ranges::upper_bound(many, run.first, {}, &ByteRun::end);
        return next != many.end() && next->first < run.end;
    });
}

/// A volatile or atomic look at memory is how a thread waits for the work that writes it.
bool polls(const Access& later, const Access& earlier) {
    return later.atomic && (!later.writes || later.rewrites) && earlier.writes && overlap(later, earlier);
}

bool clash(const Access& later, bool by_host, const Access& earlier, bool by_kernel) {
    if (!later.writes && !earlier.writes) return false;
    // Host code signals to a running kernel with a volatile or atomic store.
    if (later.atomic && (earlier.atomic || (by_host && by_kernel))) return false;
    // Kernels in several streams may set one flag to one value.
    if (later.rewrites && earlier.writes && by_kernel) return false;
    return overlap(later, earlier);
}

void refine(Footprint& footprint) {
    if (!footprint.refine) return;
    if (auto exact = std::exchange(footprint.refine, {})()) footprint.accesses = std::move(*exact);
}

/// Whether `test(later, earlier)` holds for some pair.
template <class Test>
bool any_pair(const Footprint& later, const Footprint& earlier, const Test& test) {
    return std::ranges::any_of(later.accesses, [&](const Access& access) {
        return std::ranges::any_of(earlier.accesses, [&](const Access& other) { return test(access, other); });
    });
}

std::size_t run_count(const Footprint& footprint) {
    std::size_t count = 0;
    for (const Access& access : footprint.accesses) count += access.runs.size();
    return count;
}

std::string subject_of(const CallFacts& call, bool opens_sentence) {
    if (call.type == CallType::HostAccess) return "Host code";
    if (call.type == CallType::Callback) return opens_sentence ? "A host function" : "a host function";
    return call.type == CallType::Launch ? '`' + call.function + '`' : call.function;
}

std::string_view verb_of(const CallFacts& call, bool writes) {
    return call.type == CallType::Free ? "frees" : writes ? "writes" : "reads";
}

std::string_view participle_of(const CallFacts& call, bool writes) {
    return call.type == CallType::Allocate ? "allocating" : writes ? "writing" : "reading";
}

/// Why the call that looks like a wait does not put the two in order.
std::string false_wait_text(const Race& race) {
    const auto& [wait, record] = *race.false_wait;
    const std::string name = wait.function + wait.place;
    const bool for_event = wait.type == CallType::WaitForEvent || wait.type == CallType::StreamWaits;
    if (wait.type == CallType::StreamWaits && race.later.type == CallType::HostAccess)
        return name + " makes a stream wait, but not the host: call cudaEventSynchronize or cudaStreamSynchronize.";
    if (for_event && !record) {
        return fmt::format(
            "{} waits for nothing, because its event has not been recorded: call cudaEventRecord after {}, in the "
            "same stream and before the wait.",
            name, subject_of(race.earlier, false));
    }
    if (for_event) {
        return fmt::format("{} waits only for the event that {}{} recorded {} {}.", name, record->function,
                           record->place, record->number < race.earlier.number ? "before" : "in another stream than",
                           subject_of(race.earlier, false));
    }
    if (wait.type == CallType::Other)
        return name + " does not wait: it answered cudaErrorNotReady. Repeat it until it succeeds, or synchronise.";
    if (wait.type == CallType::Callback) return name + " only queues its function, and returns at once.";
    if (wait.type == CallType::WaitForStream) return name + " waits for another stream, and not for that one.";
    if (wait.wait == HostWait::Nothing) return name + " returns at once, because it uses only device memory.";
    return name + " does not wait for a stream that was made with cudaStreamNonBlocking.";
}

std::string cause_of(const Race& race) {
    if (race.false_wait) return false_wait_text(race);
    const CallFacts &earlier = race.earlier, &later = race.later;
    if (later.type == CallType::HostAccess)
        return earlier.stream == 0 ? "Call cudaDeviceSynchronize() in between."
                                   : "Call cudaStreamSynchronize() on that stream in between.";
    if (earlier.wait == HostWait::EarlierWork) {
        return "A large copy from pageable memory returns before its last bytes arrive, and a stream that was made "
               "with cudaStreamNonBlocking does not wait for it: call cudaDeviceSynchronize() in between.";
    }
    if (earlier.stream == 0 || later.stream == 0)
        return "A stream that was made with cudaStreamNonBlocking and the default stream do not wait for each other.";
    return "Put both in one stream, or order them with cudaEventRecord and cudaStreamWaitEvent.";
}

}  // namespace

findings::Finding race_finding(const Race& race, const std::string& array, std::string_view allocated) {
    const CallFacts &earlier = race.earlier, &later = race.later;
    const bool by_host = later.type == CallType::HostAccess;
    const std::string_view effect = !race.earlier_writes ? "On a real GPU that may get the wrong values."
                                    : race.later_writes  ? "On a real GPU either may come last."
                                                         : "On a real GPU the values may not be there yet.";
    const std::string origin =
        allocated.empty() ? "" : fmt::format(" `{}` is the memory allocated{}.", array, allocated);
    findings::Finding finding = {
        .kind = FindingKind::StreamRace,
        .launch = findings::host_code,
        .space = MemorySpace::Global,
        .array = array,
        .title = by_host ? fmt::format("`{}` is used without a wait", array)
                         : fmt::format("Two streams race for `{}`", array),
        .message = fmt::format("{} {} `{}`{} without waiting for {}{}, which {}may still be {} it.{} {}",
                               subject_of(later, true), verb_of(later, race.later_writes), array, later.place,
                               subject_of(earlier, false), earlier.place, by_host ? "" : "is in another stream and ",
                               participle_of(earlier, race.earlier_writes), origin, effect)};
    set_cause(finding, cause_of(race));
    return finding;
}

RaceCheck::Result RaceCheck::add(const Call& call, std::size_t number, std::string place, Footprint footprint) {
    CallFacts facts = {number, call.type, call.function, std::move(place), call.stream, host_wait_in(program_, call)};
    SyncPoint point = order_.start_of(call);
    Result result = check(facts, footprint, point);
    if (call.type == CallType::HostAccess) {
        order_.host = std::move(point);
        return result;
    }
    note_false_wait(call, facts);
    const std::optional<std::size_t> slot = order_.add(call, number, point);
    Pending work = {std::move(facts), std::move(footprint), std::move(point), slot};
    if (call.type == CallType::Callback) callback_ = work;
    remember(std::move(work));
    return result;
}

std::vector<Race> RaceCheck::add_to_callback(std::string place, Footprint footprint) {
    Pending work = callback_;
    work.call.place = std::move(place);
    work.footprint = std::move(footprint);
    Result result = check(work.call, work.footprint, work.done);
    remember(std::move(work));
    return std::move(result.races);
}

RaceCheck::Result RaceCheck::check(const CallFacts& call, Footprint& footprint, SyncPoint& point) {
    Result result;
    const bool by_host = call.type == CallType::HostAccess || call.type == CallType::Callback;
    for (std::size_t slot = 0; slot < pending_.size() && !footprint.accesses.empty(); ++slot) {
        for (Pending& work : pending_[slot] | std::views::reverse) {
            if (point.has_finished(slot, work.call.number)) break;
            const auto clashes = [&](const Access& later, const Access& earlier) {
                return clash(later, by_host, earlier, work.call.type == CallType::Launch);
            };
            if (!any_pair(footprint, work.footprint, clashes) && !any_pair(footprint, work.footprint, polls)) continue;
            refine(footprint);
            refine(work.footprint);
            if (any_pair(footprint, work.footprint, polls)) {
                point.wait_for(work.done);
                result.polled = std::max(result.polled.value_or(0), work.call.number);
                break;
            }
            any_pair(footprint, work.footprint, [&](const Access& later, const Access& earlier) {
                const bool is_new = std::ranges::count(result.races, later.array, &Race::array) == 0;
                if (!is_new || !later.sure || !earlier.sure || !clashes(later, earlier)) return false;
                explain(result.races.emplace_back(Race{later.array, work.call, call, earlier.writes, later.writes}));
                return false;
            });
        }
    }
    return result;
}

void RaceCheck::remember(Pending work) {
    for (std::size_t slot = 0; slot < pending_.size(); ++slot) {
        std::deque<Pending>& queue = pending_[slot];
        while (!queue.empty() && order_.host.has_finished(slot, queue.front().call.number)) queue.pop_front();
    }
    if (!work.slot || work.footprint.accesses.empty() || order_.host.has_finished(*work.slot, work.call.number)) return;
    pending_.resize(std::max(pending_.size(), *work.slot + 1));
    std::deque<Pending>& queue = pending_[*work.slot];
    // In a loop, each call stands for the same call of the iteration before: what races with that races with this.
    constexpr std::size_t longest_iteration = 16;
    const auto recent = queue.end() - static_cast<std::ptrdiff_t>(std::min(queue.size(), longest_iteration));
    const auto same = std::find_if(recent, queue.end(), [&work](const Pending& other) {
        return other.call.function == work.call.function && other.footprint.accesses == work.footprint.accesses;
    });
    if (same != queue.end()) queue.erase(same);
    // Adding up all runs only where a queue of such footprints would have too many keeps a long queue cheap.
    const bool large = run_count(work.footprint) > most_pending_runs / (queue.size() + 1);
    queue.push_back(std::move(work));
    std::size_t runs = 0;
    for (std::size_t at = 0; large && at < queue.size(); ++at) runs += run_count(queue[at].footprint);
    while (queue.size() > most_pending_calls || (runs > most_pending_runs && queue.size() > 1)) {
        runs -= std::min(runs, run_count(queue.front().footprint));
        queue.pop_front();
    }
}

void RaceCheck::note_false_wait(const Call& call, const CallFacts& facts) {
    if (call.type == CallType::Record) records_[call.event] = facts;
    const auto record = records_.find(call.event);
    const FalseWait wait = {facts, record != records_.end() ? std::optional(record->second) : std::nullopt};
    const bool unready_query = call.type == CallType::Other && ordering_type_of(call.function) != CallType::Other;
    const bool blocking_form = (call.type == CallType::Copy || call.type == CallType::Fill) && !call.async;
    if (call.type == CallType::StreamWaits) stream_waits_.insert_or_assign(call.stream, wait);
    if (call.type == CallType::WaitForStream || call.type == CallType::WaitForEvent ||
        call.type == CallType::Callback || call.type == CallType::StreamWaits || unready_query || blocking_form)
        host_wait_ = wait;
}

void RaceCheck::explain(Race& race) const {
    const auto stream_wait = stream_waits_.find(race.later.stream);
    const bool host_waited = host_wait_ && host_wait_->call.number > race.earlier.number;
    if (race.later.type == CallType::HostAccess) {
        if (host_waited) race.false_wait = host_wait_;
    } else if (stream_wait != stream_waits_.end() &&
               (!stream_wait->second.record || stream_wait->second.call.number > race.earlier.number)) {
        race.false_wait = stream_wait->second;
    } else if (host_waited && (host_wait_->call.type == CallType::WaitForStream ||
                               (host_wait_->call.type == CallType::WaitForEvent && !host_wait_->record))) {
        race.false_wait = host_wait_;
    }
}

Footprint footprint_of(const Program& program, const Call& call) {
    Footprint footprint;
    const bool owns = call.type == CallType::Allocate || call.type == CallType::Free;
    for (const Use& use : call.uses) {
        // A call is done with pageable memory when it returns.
        if (program.arrays[use.array].memory == Memory::Pageable) continue;
        if (owns && call.async) footprint.accesses.push_back({use.array, {{use.first, use.end()}}, true});
        if (!owns && use.sure != 0)
            footprint.accesses.push_back({use.array, {{use.first, use.first + use.sure}}, use.writes, use.atomic});
    }
    return footprint;
}

std::vector<Race> races_in(const Program& program, const std::function<std::string(std::size_t)>& place_of) {
    RaceCheck check(program);
    std::vector<Race> races;
    for (std::size_t number = 0; number < program.calls.size(); ++number) {
        const Call& call = program.calls[number];
        std::ranges::move(check.add(call, number, place_of(number), footprint_of(program, call)).races,
                          std::back_inserter(races));
    }
    return races;
}

}  // namespace gridlens::model::host
