#include "gpu/capture/server/stream_order.h"

#include "gpu/measure/footprints.h"
#include "gpu/source/tokens.h"

namespace gridlens::capture {

using model::host::Access;
using model::host::CallType;

/// The memory that is held for running unfinished launches again. The latest is held whatever its size.
constexpr u64 most_unfinished_bytes = u64{256} << 20;
constexpr std::size_t most_unfinished_launches = 256;

/// After a sleep this long, a GPU has finished any work that the simulator can.
constexpr u64 long_sleep = 50'000'000;

/// A launch that the host has not waited for. It lives as long as the race check has a use for its footprint.
struct StreamOrder::UnfinishedLaunch {
    std::optional<Job> job;  ///< none once there is no room for it
    LaunchSummary summary;
    std::shared_ptr<LaunchFacts::ExactBytes> exact;
    std::vector<std::optional<u32>> arrays;  ///< in the timeline, for each buffer and then each variable
    u64 bytes = 0;

    std::optional<std::vector<Access>> exact_accesses(Control& control) const {
        if (!job) return std::nullopt;
        if (!*exact) {
            auto used = measure::used_bytes_of(*job, {&summary, 1}, ~u64{0}, control);
            if (!used) return std::nullopt;
            *exact = std::move(used->front());
        }
        std::vector<Access> accesses;
        for (const measure::UsedBytes& each : **exact) {
            if (const auto array = arrays[each.array])
                accesses.push_back({*array, each.bytes.runs(), each.writes, each.atomic, each.rewrites});
        }
        return accesses;
    }
};

bool StreamOrder::is_done(const model::host::Call& wait) const {
    return races_.order().host.follows(races_.order().awaited_by(wait));
}

void StreamOrder::report(std::span<const model::host::Race> races) {
    for (const model::host::Race& race : races) {
        // Whatever else follows without waiting for that work has the same cause.
        if (!reported_.emplace(race.array, race.earlier.number).second) continue;
        const std::string& name = timeline_.program().arrays[race.array].name;
        // The line on screen may know the memory by another name than the line that allocated it.
        const FileLine made = timeline_.made_at(race.array);
        const bool is_named = made.line == 0 || source::has_name(calls_.source_line(), name.substr(0, name.find('[')));
        findings_.add_host_fault(race_finding(race, name, is_named ? "" : calls_.sources.on_line(made)));
    }
}

void StreamOrder::judge_call() {
    const model::host::Call& call = timeline_.entry;
    const bool owns = call.type == CallType::Allocate || call.type == CallType::Free;
    model::host::Footprint footprint = owns ? footprint_of(timeline_.program(), call) : std::move(timeline_.footprint);
    report(races_.add(call, timeline_.entries(), calls_.on_line(), std::move(footprint)).races);
}

std::optional<std::size_t> StreamOrder::judge_host_code(const model::host::Footprint& footprint, bool in_callback) {
    if (in_callback) {
        report(races_.add_to_callback(calls_.on_line(), footprint));
        return std::nullopt;
    }
    const auto result = races_.add({.type = CallType::HostAccess}, timeline_.entries(), calls_.on_line(), footprint);
    report(result.races);
    return result.polled;
}

void StreamOrder::offer_exact_footprint(const FinishedLaunch& finished, const Module& module, Control& control) {
    const auto launch = std::make_shared<UnfinishedLaunch>(
        UnfinishedLaunch{finished.job, finished.summary(), finished.facts->exact_bytes});
    for (const Allocation* allocation : finished.allocations) {
        launch->arrays.push_back(allocation->array);
        launch->bytes += allocation->bytes;
    }
    launch->arrays.resize(finished.allocations.size() + module.variables.size());
    for (const Allocation* variable : module.named_variables)
        launch->arrays[finished.allocations.size() + variable->variable] = variable->array;
    std::erase_if(unfinished_, [](const std::weak_ptr<UnfinishedLaunch>& other) { return other.expired(); });
    u64 bytes = launch->bytes;
    for (const auto& other : unfinished_) bytes += other.lock()->bytes;
    while (!unfinished_.empty() && (bytes > most_unfinished_bytes || unfinished_.size() == most_unfinished_launches)) {
        const std::shared_ptr<UnfinishedLaunch> oldest = unfinished_.front().lock();
        bytes -= oldest->bytes;
        *oldest = {};
        unfinished_.pop_front();
    }
    unfinished_.push_back(launch);
    timeline_.footprint.refine = [launch, &control] { return launch->exact_accesses(control); };
}

// The first query from a line finds the work unfinished, as it would on a GPU. So one query is no wait, and a loop is.
Values StreamOrder::serve(const Poll& /*ask*/) {
    model::host::Call wait = timeline_.entry;
    wait.type = model::host::ordering_type_of(calls_.current.function);
    if (is_done(wait) || slept_ >= long_sleep) return {};
    const FileLine where = calls_.current.where;
    const std::vector<std::size_t> work = races_.order().awaited_by(wait).finished;
    if (std::exchange(polls_[{where.file, where.line, wait.stream, wait.event}], work) == work) return {};
    throw CallFailed{CudaError::NotReady};
}

Values StreamOrder::serve(const ReadTimer& /*ask*/) {
    const model::host::Call wait = {.type = CallType::WaitForEvent, .event = timeline_.entry.event};
    if (is_done(wait)) return {};
    UnreadyTimer attempt = {calls_.current.where, wait.event, timeline_.entries()};
    if (unready_timer_ == attempt) {
        // The program asks again at once, so it was polling.
        findings_.retract_failure();
        races_.add(wait, timeline_.entries(), {}, {});
        return {};
    }
    ++attempt.entries;  // for this call's own
    unready_timer_ = attempt;
    throw CallFailed{CudaError::NotReady,
                     "The GPU may not have reached the later event yet, so the time is not stored. Call "
                     "cudaEventSynchronize on that event first."};
}

Values StreamOrder::serve(const Sleep& ask) {
    slept_ += ask.nanoseconds;
    if (slept_ >= long_sleep) device_.deliver_text();
    return {};
}

Values StreamOrder::serve(const BeginCallback& ask) {
    if (ask.awaited) races_.wait_for_callback();
    device_.deliver_text();
    return {};
}

}  // namespace gridlens::capture
