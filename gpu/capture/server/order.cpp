#include "gpu/capture/server/order.h"

#include <fmt/format.h>

#include <cctype>

#include "gpu/measure/footprints.h"
#include "gpu/model/host_race_words.h"

namespace gridlens::capture {
namespace {

using model::host::Access;
using model::host::CallType;

/// The memory that is held for running unfinished launches again. The latest is held whatever its size.
constexpr u64 most_unfinished_bytes = u64{256} << 20;
constexpr std::size_t most_unfinished_launches = 256;

/// After a sleep this long, a GPU has finished any work that the simulator can.
constexpr u64 long_sleep = 50'000'000;

std::optional<std::vector<Access>> exact_accesses(const UnfinishedLaunch& launch, Control& control) {
    const auto used = measure::used_bytes_of(launch.job, {&launch.summary, 1}, ~u64{0}, control);
    if (!used) return std::nullopt;
    std::vector<Access> accesses;
    for (const measure::UsedBytes& each : used->front()) {
        if (const auto array = launch.arrays[each.array])
            accesses.push_back({*array, model::host::runs_of(each.bytes), each.writes, each.atomic, each.rewrites});
    }
    return accesses;
}

bool mentions_name(std::string_view line, std::string_view name) {
    const auto is_letter = [line](std::size_t at) {
        return at < line.size() && (std::isalnum(static_cast<unsigned char>(line[at])) != 0 || line[at] == '_');
    };
    name = name.substr(0, name.find('['));
    for (std::size_t at = 0; (at = line.find(name, at)) != std::string_view::npos; ++at) {
        if (!is_letter(at - 1) && !is_letter(at + name.size())) return true;
    }
    return false;
}

bool is_done(const Session& session, const model::host::Call& wait) {
    const model::host::Ordering& order = session.order.races.order();
    return order.host.follows(order.awaited_by(wait));
}

}  // namespace

void report_races(Session& session, std::span<const model::host::Race> races) {
    for (const model::host::Race& race : races) {
        // Whatever else follows without waiting for that work has the same cause.
        if (!session.order.reported.emplace(race.array, race.earlier.number).second) continue;
        const std::string& name = session.log.program.arrays[race.array].name;
        // The line on screen may know the memory by another name than the line that allocated it.
        const FileLine made = session.log.made[race.array];
        const bool is_named = made.line == 0 || mentions_name(line_text(session.capture, session.call.where), name);
        add_host_finding(session,
                         model::host::race_finding(race, name, is_named ? "" : on_line_text(session.capture, made)));
    }
}

void judge_order(Session& session) {
    HostLog& log = session.log;
    OrderState& state = session.order;
    const bool owns = log.call.type == CallType::Allocate || log.call.type == CallType::Free;
    model::host::Footprint footprint = owns ? footprint_of(log.program, log.call) : std::move(log.footprint);
    const auto result =
        state.races.add(log.call, log.entries, on_line_text(session.capture, session.call.where), std::move(footprint));
    report_races(session, result.races);
    const model::host::Ordering& order = state.races.order();
    if (order.host.follows(order.all_work())) state.unfinished.clear();
}

void offer_exact_footprint(Session& session, const Reach& reach, const Module& module, const LaunchSummary& summary) {
    const auto launch = std::make_shared<UnfinishedLaunch>(UnfinishedLaunch{reach.job, summary});
    for (const Allocation* allocation : reach.allocations) {
        launch->arrays.push_back(allocation->array);
        launch->bytes += allocation->bytes;
    }
    launch->arrays.resize(reach.allocations.size() + module.variables.size());
    for (const Allocation* variable : module.named_variables)
        launch->arrays[reach.allocations.size() + variable->variable] = variable->array;
    auto& unfinished = session.order.unfinished;
    u64 bytes = launch->bytes;
    for (const auto& other : unfinished) bytes += other->bytes;
    while (!unfinished.empty() && (bytes > most_unfinished_bytes || unfinished.size() == most_unfinished_launches)) {
        bytes -= unfinished.front()->bytes;
        unfinished.pop_front();
    }
    unfinished.push_back(launch);
    session.log.footprint.refine = [held = std::weak_ptr(launch), &control = session.control] {
        const auto kept = held.lock();
        return kept ? exact_accesses(*kept, control) : std::nullopt;
    };
}

// The first query from a line finds the work unfinished, as it would on a GPU. So one query is no wait, and a loop is.
Values serve(Session& session, const Poll& /*ask*/) {
    model::host::Call wait = session.log.call;
    wait.type = model::host::ordering_type_of(session.call.function);
    if (is_done(session, wait) || session.order.slept >= long_sleep) return {};
    const FileLine where = session.call.where;
    const std::vector<std::size_t> work = session.order.races.order().awaited_by(wait).finished;
    if (std::exchange(session.order.polls[{where.file, where.line, wait.stream, wait.event}], work) == work) return {};
    throw CallFailed{CudaError::NotReady};
}

Values serve(Session& session, const ReadTimer& /*ask*/) {
    const model::host::Call wait = {.type = CallType::WaitForEvent, .event = session.log.call.event};
    if (is_done(session, wait)) return {};
    OrderState& state = session.order;
    const std::size_t calls = session.capture.calls.size();
    UnreadyTimer attempt = {session.call.where, wait.event, session.log.entries};
    if (state.unready_timer == attempt) {
        // The program asks again at once, so it was polling.
        std::erase_if(session.capture.findings, [&](const ProgramFinding& found) {
            return found.call == calls - 1 && session.capture.calls.back().where == attempt.where;
        });
        std::erase_if(session.seen, [&](const auto& key) {
            return std::get<1>(key) == "cudaEventElapsedTime fails" + place_text(session.capture, attempt.where);
        });
        state.races.add(wait, session.log.entries, {}, {});
        return {};
    }
    ++attempt.entries;  // for this call's own
    state.unready_timer = attempt;
    throw CallFailed{CudaError::NotReady,
                     "The GPU may not have reached the later event yet, so the time is not stored. Call "
                     "cudaEventSynchronize on that event first."};
}

Values serve(Session& session, const Sleep& ask) {
    session.nanoseconds += ask.nanoseconds;
    session.order.slept += ask.nanoseconds;
    if (session.order.slept >= long_sleep) deliver_text(session);
    return {};
}

Values serve(Session& session, const BeginCallback& ask) {
    if (ask.awaited) session.order.races.wait_for_callback();
    deliver_text(session);
    return {};
}

}  // namespace gridlens::capture
