#include "gpu/findings/race_words.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/core/text.h"
#include "gpu/findings/phrases.h"
#include "gpu/findings/race_causes.h"

namespace gridlens::findings {

void word_write_race(Finding& finding, const Fault& fault, const Clues& clues) {
    const LaunchShape& shape = clues.shape();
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
    finding.cause = cause_of_write_race(clues, fault);
}

void word_read_race(Finding& finding, const Fault& fault, const Clues& clues) {
    const LaunchShape& shape = clues.shape();
    finding.title = elements_are(fault.elements, array_of(fault)) + " read by one thread while another writes";
    finding.message = fmt::format(
        "{} reads {}{}, and {} {} it{}. {}", who(fault.thread, shape), element_of(fault), on_line(fault.line),
        who(fault.other_thread.value_or(0), shape, false), verb_of(fault.evidence.other_operation),
        on_line(fault.evidence.other_line),
        fault.tolerated ? "The read is not atomic, so on a real GPU it may give a value that is out of date."
                        : "Nothing orders them, so on a real GPU the read may give the old value or the new one.");
    finding.cause = cause_of_read_race(clues, fault);
}

void word_divergence(Finding& finding, const Fault& fault, const Clues& clues) {
    const LaunchShape& shape = clues.shape();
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

std::string idiom_note(const Fault& fault, const Clues& /*clues*/) {
    return fmt::format("The access to {}{} is safe on every GPU.", array_of(fault), on_line(fault.line));
}

}  // namespace gridlens::findings
