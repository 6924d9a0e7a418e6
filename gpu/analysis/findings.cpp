#include "gpu/analysis/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpu/core/text.h"

namespace gridlens::analysis {
namespace {

/// "1 element of c is", "72 elements of c are".
std::string elements_are(u64 count, const std::string& array) {
    return fmt::format("{} of {} {}", counted(count, "element"), array, count == 1 ? "is" : "are");
}

std::string on_line(u32 line) { return line == 0 ? "" : fmt::format(" on line {}", line); }

std::string_view verb_of(Operation operation) {
    return operation == Operation::Read ? "reads" : operation == Operation::Write ? "writes" : "atomically updates";
}

/// "Thread 5 of block 1", or with a small letter.
std::string who(u64 thread, const LaunchShape& shape, bool opens_sentence = true) {
    const ThreadPlace place = place_of(thread, shape);
    return fmt::format("{}hread {} of block {}", opens_sentence ? 'T' : 't',
                       index_text(place.thread, shape.dimensions()), index_text(place.block, shape.dimensions()));
}

std::string array_of(const Fault& fault) {
    return fault.array.empty() ? fmt::format("{} memory", name_of(fault.space)) : fault.array;
}

std::string element_of(const Fault& fault) {
    return fault.array.empty() ? array_of(fault) : fmt::format("{}[{}]", fault.array, fault.index);
}

void word_out_of_bounds(Finding& finding, const Fault& fault, const LaunchShape& shape) {
    const std::string deed = fmt::format("{} {}", who(fault.thread, shape), verb_of(fault.operation));
    if (fault.array.empty() && fault.space == MemorySpace::Global) {
        finding.title = "A pointer is aimed at nothing";
        finding.message = fmt::format("{} through a pointer that is not into any array{}.", deed, on_line(fault.line));
    } else if (fault.array.empty()) {
        finding.title = fmt::format("An access is outside {}", array_of(fault));
        finding.message = fmt::format("{} outside its {}{}.", deed, array_of(fault), on_line(fault.line));
    } else {
        finding.title = fmt::format("{} {} outside the array {}", grouped(fault.elements),
                                    fault.elements == 1 ? "index is" : "indices are", fault.array);
        const std::string but = fault.index < 0 ? "starts at index 0"
                                : std::cmp_less(fault.index, fault.array_elements)
                                    ? "ends before that access does"
                                    : "has " + counted(fault.array_elements, "element");
        finding.message =
            fmt::format("{} {}{}, but {} {}.", deed, element_of(fault), on_line(fault.line), fault.array, but);
    }
    finding.message += fault.operation == Operation::Read
                           ? " Gridlens blocked it and gave 0. A real GPU may silently read other data, and such a "
                             "write may corrupt memory."
                           : " Gridlens blocked it. A real GPU may silently corrupt memory.";
}

void word_race(Finding& finding, const Fault& fault, const LaunchShape& shape) {
    finding.title = elements_are(fault.elements, array_of(fault)) + " written by more than one thread";
    finding.message = fmt::format("{} and {} both write {}{}. ", who(fault.thread, shape),
                                  fault.other_thread ? who(*fault.other_thread, shape, false) : "another thread",
                                  element_of(fault), on_line(fault.line));
    if (fault.values_differ) {
        finding.message += "Nothing orders them, so on a real GPU either value may be the one that stays.";
    } else {
        finding.severity = Severity::Warning;
        finding.message += "The values are equal this time, but nothing orders the writes.";
    }
}

void word_no_progress(Finding& finding, const Fault& fault, const LaunchShape& shape, u64 budget) {
    finding.title = "The kernel does not finish";
    const std::string why =
        fault.detail.empty()
            ? fmt::format(" after {} of its loops. That is an endless loop, or too much work", counted(budget, "turn"))
            : ": " + fault.detail.substr(0, fault.detail.find_last_not_of('.') + 1);
    finding.message = fmt::format("Gridlens stopped {}{}{}. The findings up to there are kept.",
                                  who(fault.thread, shape, false), on_line(fault.line), why);
}

Finding from_fault(const Fault& fault, const Job& job, std::size_t launch) {
    const LaunchShape& shape = job.launches.at(launch).shape;
    Finding finding{.kind = fault.kind, .launch = launch, .line = fault.line, .thread = fault.thread};
    if (fault.kind == FindingKind::NoProgress) {
        word_no_progress(finding, fault, shape, job.loop_budget);
        return finding;
    }
    if (fault.kind == FindingKind::Assertion) {
        // A trap has no text.
        finding.title = fault.detail.empty() ? "A thread aborts the kernel" : "An assertion fails";
        finding.message = fmt::format("{} {}{}{}. A real GPU stops the kernel, and later CUDA calls fail.",
                                      who(fault.thread, shape), fault.detail.empty() ? "aborts" : "fails a check",
                                      on_line(fault.line), fault.detail.empty() ? "" : ": " + fault.detail);
        return finding;
    }
    finding.space = fault.space;
    finding.array = fault.array;
    finding.buffer = fault.buffer;
    if (!fault.array.empty()) finding.index = fault.index;
    if (fault.kind == FindingKind::Misaligned) {
        finding.title = fmt::format("An access to {} is misaligned", array_of(fault));
        finding.message = fmt::format(
            "{} {} {}{} at an address that is not a multiple of the access's size. Gridlens blocked it. A real GPU "
            "stops the kernel with cudaErrorMisalignedAddress.",
            who(fault.thread, shape), verb_of(fault.operation), element_of(fault), on_line(fault.line));
        return finding;
    }
    finding.elements = fault.elements;
    if (fault.kind == FindingKind::WriteRace) word_race(finding, fault, shape);
    if (fault.kind == FindingKind::OutOfBounds) word_out_of_bounds(finding, fault, shape);
    return finding;
}

Finding from_refusal(const Refusal& refusal, const LaunchShape& shape, std::size_t launch) {
    const bool bad_shape = refusal_of(LaunchShape{shape.grid, shape.block}).has_value();
    return {.kind = FindingKind::InvalidLaunch,
            .launch = launch,
            .title = "A GPU refuses this launch",
            .message = fmt::format("{} CUDA 13 answers {}{}. The kernel does not run, and nothing is printed unless "
                                   "the program checks cudaGetLastError().",
                                   refusal.reason, refusal.cuda_error,
                                   bad_shape ? " (older versions: cudaErrorInvalidConfiguration)" : "")};
}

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

std::optional<Finding> unwritten_in(std::size_t number, const Job& job, const Record& record) {
    const BufferSummary& at_end = record.launches.back().buffers.at(number);
    std::size_t launch = record.launches.size();
    while (launch > 0 && record.launches[launch - 1].buffers.at(number).store_line == 0) --launch;
    if (launch == 0 || at_end.untouched == 0) return std::nullopt;

    const Buffer& buffer = job.buffers[number];
    std::string example = fmt::format("{}[{}]", buffer.name, at_end.first_untouched);
    if (buffer.shape.size() > 1)
        example += fmt::format(" (that is, {})", shaped_element(buffer, at_end.first_untouched));
    const bool one = at_end.untouched == 1;
    return Finding{
        .kind = FindingKind::Unwritten,
        .severity = Severity::Warning,
        .launch = launch - 1,
        .space = MemorySpace::Global,
        .array = buffer.name,
        .elements = at_end.untouched,
        .line = record.launches[launch - 1].buffers[number].store_line,
        .title = elements_are(at_end.untouched, buffer.name) + " never written",
        .message = fmt::format("No thread reaches {} of the {} in {}{} {}. On a real GPU {} whatever was there before.",
                               grouped(at_end.untouched), counted(buffer.elements(), "element"), buffer.name,
                               one ? ":" : "; the first is", example, one ? "it keeps" : "they keep"),
        .buffer = number,
        .index = static_cast<i64>(at_end.first_untouched)};
}

}  // namespace

std::vector<Finding> findings_of(const Job& job, const Record& record) {
    std::vector<Finding> findings;
    for (std::size_t launch = 0; launch < record.launches.size(); ++launch) {
        const LaunchSummary& summary = record.launches[launch];
        if (summary.refusal) findings.push_back(from_refusal(*summary.refusal, job.launches.at(launch).shape, launch));
        for (const Fault& fault : summary.faults) findings.push_back(from_fault(fault, job, launch));
    }
    if (!record.launches.empty() && ran_to_the_end(record)) {
        for (std::size_t buffer = 0; buffer < job.buffers.size(); ++buffer) {
            if (auto finding = unwritten_in(buffer, job, record)) findings.push_back(std::move(*finding));
        }
    }
    std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
        return std::pair(finding.launch, finding.severity != Severity::Error);
    });
    return findings;
}

}  // namespace gridlens::analysis
