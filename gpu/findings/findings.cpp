#include "gpu/findings/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpu/core/text.h"
#include "gpu/findings/clues.h"

namespace gridlens::findings {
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
    const u32 other_line = fault.evidence.other_line;
    const bool apart = other_line != 0 && fault.line != 0 && other_line != fault.line;
    finding.message =
        fmt::format("{} and {} both write {}{}. ", who(fault.thread, shape),
                    fault.other_thread ? who(*fault.other_thread, shape, false) : "another thread", element_of(fault),
                    apart ? fmt::format(", on lines {} and {}", fault.line, other_line) : on_line(fault.line));
    if (fault.values_differ) {
        finding.message += "Nothing orders them, so on a real GPU either value may be the one that stays.";
    } else {
        finding.severity = Severity::Warning;
        finding.message += "The values are equal this time, but nothing orders the writes.";
    }
}

void word_read_race(Finding& finding, const Fault& fault, const LaunchShape& shape) {
    finding.title = elements_are(fault.elements, array_of(fault)) + " read by one thread while another writes";
    finding.message = fmt::format(
        "{} reads {}{}, and {} {} it{}. {}", who(fault.thread, shape), element_of(fault), on_line(fault.line),
        who(fault.other_thread.value_or(0), shape, false), verb_of(fault.evidence.other_operation),
        on_line(fault.evidence.other_line),
        fault.tolerated ? "The read is not atomic, so on a real GPU it may give a value that is out of date."
                        : "Nothing orders them, so on a real GPU the read may give the old value or the new one.");
}

/// Where only a field is unset, the fault's detail names it.
void word_unset_read(Finding& finding, const Fault& fault, const LaunchShape& shape) {
    finding.title = elements_are(fault.elements, array_of(fault)) + " read but never set";
    finding.message = fmt::format(
        "{} {} {}{}, and nothing has set it{}. Gridlens gave 0. On a real GPU it holds whatever "
        "was there before.",
        who(fault.thread, shape), verb_of(fault.operation), element_of(fault) + fault.detail, on_line(fault.line),
        fault.space == MemorySpace::Shared ? " in this block" : "");
}

void word_divergence(Finding& finding, const Fault& fault, const LaunchShape& shape) {
    finding.title = "Only part of a block reaches a __syncthreads()";
    const u32 other_line = fault.evidence.other_line;
    const std::string other = fault.tolerated            ? "exits without reaching it"
                              : other_line == fault.line ? "waits at another, or came through another call"
                                                         : "waits at the one" + on_line(other_line);
    finding.message = fmt::format(
        "{} waits at the barrier{}, where {} of the block's {} arrive, but {} {}. {}", who(fault.thread, shape),
        on_line(fault.line), grouped(fault.evidence.arrived), counted(shape.block.count(), "thread"),
        who(fault.other_thread.value_or(0), shape, false), other,
        fault.tolerated ? "Current GPUs tolerate that, but CUDA asks that the whole block reach each barrier."
                        : "A real GPU may hang, or go on before the data is ready.");
    finding.cause =
        "The barrier is inside a condition or a loop, or after a return, that differs between the block's "
        "threads: guard only the work, and let every thread reach the barrier.";
}

void word_repetition(Finding& finding, const Fault& fault, const Clues& clues) {
    const ThreadCounts& threads = clues.summary.threads;
    const std::string work = repeated_work(clues, fault);
    finding.title = work.empty() ? "The threads repeat each other's work" : work;
    finding.message =
        fmt::format("Gridlens stopped after {} of the {}: the others would {}, and that is too much work.",
                    grouped(threads.launched - threads.not_run), counted(threads.launched, "thread"),
                    fault.halt == Halt::AllAlike ? "only repeat them" : "reach the same elements or none");
    finding.cause = cause_of_repeated_work(clues, fault);
    const auto race = std::ranges::find(clues.summary.faults, FindingKind::WriteRace, &Fault::kind);
    if (race != clues.summary.faults.end()) finding.line = race->line;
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

Finding from_fault(const Fault& fault, const Clues& clues, std::size_t launch) {
    const LaunchShape& shape = clues.shape();
    Finding finding{.kind = fault.kind,
                    .severity = fault.tolerated ? Severity::Warning : Severity::Error,
                    .launch = launch,
                    .line = fault.line,
                    .thread = fault.thread,
                    .other_thread = fault.other_thread,
                    .other_line = fault.evidence.other_line};
    if (fault.kind == FindingKind::NoProgress) {
        if (fault.halt == Halt::Stuck) word_no_progress(finding, fault, shape, clues.job.loop_budget);
        if (fault.halt != Halt::Stuck) word_repetition(finding, fault, clues);
        return finding;
    }
    if (fault.kind == FindingKind::BarrierDivergence) {
        word_divergence(finding, fault, shape);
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
    if (fault.kind == FindingKind::DivisionByZero) {
        finding.title = "An integer is divided by zero";
        finding.message = fmt::format(
            "{} divides an integer by zero{}. A real GPU goes on without an error, and the result means nothing.",
            who(fault.thread, shape), on_line(fault.line));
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
    if (fault.kind == FindingKind::WriteRace) {
        word_race(finding, fault, shape);
        finding.cause = cause_of_write_race(clues, fault);
    } else if (fault.kind == FindingKind::ReadWriteRace) {
        word_read_race(finding, fault, shape);
        finding.cause = cause_of_read_race(clues, fault);
    } else if (fault.kind == FindingKind::UninitializedRead) {
        word_unset_read(finding, fault, shape);
        finding.cause = cause_of_unset_read(clues, fault);
    } else {
        word_out_of_bounds(finding, fault, shape);
        finding.cause = cause_of_out_of_bounds(clues, fault);
    }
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
                                   bad_shape ? " (older versions: cudaErrorInvalidConfiguration)" : ""),
            .cause = cause_of_refusal(shape)};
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

    const LaunchSummary& summary = record.launches[--launch];
    Finding finding = unwritten_finding(job.buffers[number], at_end.untouched, at_end.first_untouched,
                                        summary.buffers[number].store_line, launch);
    finding.buffer = number;
    finding.cause = cause_of_unwritten(
        {job, job.launches.at(launch), summary, std::span(record.launches).first(launch)}, number, at_end);
    return finding;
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

std::vector<Finding> findings_of(const Job& job, const Record& record) {
    std::vector<Finding> findings;
    bool stopped = false;
    for (std::size_t launch = 0; launch < record.launches.size(); ++launch) {
        const LaunchSummary& summary = record.launches[launch];
        const Clues clues = {job, job.launches.at(launch), summary, std::span(record.launches).first(launch)};
        if (summary.refusal) findings.push_back(from_refusal(*summary.refusal, clues.shape(), launch));
        for (const Fault& fault : summary.faults) {
            // What a stopped launch leaves unset only echoes its own fault.
            if (stopped && fault.kind == FindingKind::UninitializedRead && fault.buffer) continue;
            findings.push_back(from_fault(fault, clues, launch));
        }
        stopped |= was_stopped(summary);
    }
    if (!record.launches.empty() && ran_to_the_end(record)) {
        for (std::size_t buffer = 0; buffer < job.buffers.size(); ++buffer) {
            if (auto finding = unwritten_in(buffer, job, record)) findings.push_back(std::move(*finding));
        }
    }
    for (Finding& finding : findings) {
        if (!finding.cause.empty()) finding.message += " " + finding.cause;
    }
    std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
        return std::pair(finding.launch, finding.severity != Severity::Error);
    });
    return findings;
}

}  // namespace gridlens::findings
