#include "gpu/model/host_race_words.h"

#include <fmt/format.h>

namespace gridlens::model::host {
namespace {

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

}  // namespace gridlens::model::host
