#include "gpu/model/counters.h"

#include <fmt/format.h>

namespace gridlens::model {

RequestTotals totals_of(const LaunchCounters& counters, MemorySpace space, std::optional<Operation> operation) {
    RequestTotals sum;
    for (const SiteCounters& each : counters) {
        if (each.site.space != space || each.site.operation != operation.value_or(each.site.operation)) continue;
        sum.requests += each.totals.requests;
        sum.cost += each.totals.cost;
    }
    return sum;
}

std::string_view operation_word(Operation operation) {
    return operation == Operation::Read ? "load" : operation == Operation::Write ? "store" : "atomic";
}

std::string_view unit_word(MemorySpace space) {
    return space == MemorySpace::Shared ? "wavefront" : space == MemorySpace::Constant ? "read" : "sector";
}

std::string site_text(const SiteCounters& counted) {
    std::string text = fmt::format("{} {}", operation_word(counted.site.operation), counted.array);
    if (counted.namesakes_before == 0) return text;
    const u32 number = counted.namesakes_before + 1, last = number / 10 % 10 == 1 ? 0 : number % 10;
    return fmt::format("{} ({}{})", text, number, last == 1 ? "st" : last == 2 ? "nd" : last == 3 ? "rd" : "th");
}

double percent_used(const RequestCost& cost) {
    if (cost.units == 0) return 0;
    return 100 * static_cast<double>(cost.bytes_used) / static_cast<double>(cost.units * sector_bytes);
}

std::string tenths_text(double value) {
    return fmt::format("{:.{}f}", value, value == static_cast<double>(static_cast<i64>(value)) ? 0 : 1);
}

}  // namespace gridlens::model
