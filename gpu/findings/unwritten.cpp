#include "gpu/findings/unwritten.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/core/text.h"
#include "gpu/findings/index_causes.h"
#include "gpu/findings/phrases.h"

namespace gridlens::findings {
namespace {

/// "c[8][16]" in a buffer of two dimensions.
std::string shaped_element(const Buffer& buffer, u64 flat) {
    std::string subscripts;
    for (std::size_t axis = buffer.shape.size(); axis > 0; --axis) {
        const u64 size = std::max<u64>(buffer.shape[axis - 1], 1);
        subscripts.insert(0, fmt::format("[{}]", flat % size));
        flat /= size;
    }
    return buffer.name + subscripts;
}

}  // namespace

Finding unwritten_finding(const Buffer& buffer, u64 untouched, u64 first, u32 line, std::size_t launch) {
    std::string example = fmt::format("{}[{}]", buffer.name, first);
    if (buffer.shape.size() > 1) example += fmt::format(" (that is, {})", shaped_element(buffer, first));
    const bool one = untouched == 1;
    return {
        .kind = FindingKind::Unwritten,
        .severity = Severity::Warning,
        .launch = launch,
        .space = MemorySpace::Global,
        .array = buffer.name,
        .elements = untouched,
        .line = line,
        .title = elements_are(untouched, buffer.name) + " never written",
        .message = fmt::format("No thread reaches {} of the {} in {}{} {}. On a real GPU {} whatever was there before.",
                               grouped(untouched), counted(buffer.elements(), "element"), buffer.name,
                               one ? ":" : "; the first is", example, one ? "it keeps" : "they keep"),
        .index = static_cast<i64>(first)};
}

std::optional<Finding> unwritten_in(std::size_t number, const Job& job, const Record& record) {
    const BufferSummary& at_end = record.launches.back().buffers.at(number);
    std::size_t launch = record.launches.size();
    while (launch > 0 && record.launches[launch - 1].buffers.at(number).store_line == 0) --launch;
    if (launch == 0 || at_end.untouched == 0) return std::nullopt;

    const LaunchSummary& summary = record.launches[--launch];
    Finding finding = unwritten_finding(job.buffers[number], at_end.untouched, at_end.first_untouched,
                                        summary.buffers[number].store_line, launch);
    finding.buffer = number;
    finding.cause = cause_of_unwritten(
        {job, job.launches.at(launch), summary, std::span(record.launches).first(launch)}, number, at_end);
    return finding;
}

}  // namespace gridlens::findings
