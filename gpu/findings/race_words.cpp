#include "gpu/findings/race_words.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/findings/phrases.h"
#include "gpu/findings/race_causes.h"

namespace gridlens::findings {
namespace {

void describe_stale_read(Finding& finding, const Fault& fault, const Clues& clues) {
    const LaunchShape& shape = clues.shape();
    finding.title = elements_are(fault.elements, array_of(fault)) + " read from a cache that may be out of date";
    finding.message = fmt::format(
        "{} reads {}{}, after {} has written it{} and handed it on. But the reader's block had already read the same "
        "128-byte cache line{}, so a real GPU may give the old value from its cache.",
        thread_name(fault.thread, shape), element_of(fault), on_line(fault.line),
        thread_name(fault.other_thread.value_or(0), shape, false), on_line(fault.evidence.other_line),
        on_line(fault.evidence.cached_line));
    finding.cause =
        "The reader has no fence of its own: call `__threadfence()` after it has seen the flag or the "
        "counter, and before it reads the data.";
}

}  // namespace

void describe_write_race(Finding& finding, const Fault& fault, const Clues& clues) {
    const LaunchShape& shape = clues.shape();
    finding.title = elements_are(fault.elements, array_of(fault)) + " written by more than one thread";
    const u32 other_line = fault.evidence.other_line;
    const bool apart = other_line != 0 && fault.line != 0 && other_line != fault.line;
    finding.message = fmt::format(
        "{} and {} both write {}{}. ", thread_name(fault.thread, shape),
        fault.other_thread ? thread_name(*fault.other_thread, shape, false) : "another thread", element_of(fault),
        apart ? fmt::format(", on lines {} and {}", fault.line, other_line) : on_line(fault.line));
    if (fault.values_differ) {
        finding.message += "Nothing orders them, so on a real GPU either value may be the one that stays.";
    } else {
        finding.severity = Severity::Warning;
        finding.message += "The values are equal this time, but nothing orders the writes.";
    }
    finding.message += alias_sentence(fault);
    finding.cause = cause_of_write_race(clues, fault);
}

void describe_read_race(Finding& finding, const Fault& fault, const Clues& clues) {
    if (fault.evidence.cached_line != 0) return describe_stale_read(finding, fault, clues);
    const LaunchShape& shape = clues.shape();
    finding.title = elements_are(fault.elements, array_of(fault)) + " read by one thread while another writes";
    finding.message = fmt::format(
        "{} reads {}{}, and {} {} it{}. {}", thread_name(fault.thread, shape), element_of(fault), on_line(fault.line),
        thread_name(fault.other_thread.value_or(0), shape, false), verb_of(fault.evidence.other_operation),
        on_line(fault.evidence.other_line),
        fault.tolerated ? "The read is not atomic, so on a real GPU it may give a value that is out of date."
                        : "Nothing orders them, so on a real GPU the read may give the old value or the new one.");
    finding.message += alias_sentence(fault);
    finding.cause = cause_of_read_race(clues, fault);
}

void describe_divergence(Finding& finding, const Fault& fault, const Clues& clues) {
    const LaunchShape& shape = clues.shape();
    finding.title = "Only part of a block reaches a __syncthreads()";
    const u32 other_line = fault.evidence.other_line;
    const std::string other = fault.tolerated            ? "exits without reaching it"
                              : other_line == fault.line ? "waits at another, or came through another call"
                                                         : "waits at the one" + on_line(other_line);
    finding.message = fmt::format(
        "{} waits at the barrier{}, where {} of the block's {} arrive, but {} {}. {}", thread_name(fault.thread, shape),
        on_line(fault.line), grouped(fault.evidence.arrived), counted(shape.block.count(), "thread"),
        thread_name(fault.other_thread.value_or(0), shape, false), other,
        fault.tolerated ? "Current GPUs let the barrier open without that thread, but the barrier does not order its "
                          "work, and CUDA asks that the whole block reach each barrier."
                        : "A real GPU may hang, or go on before the data is ready.");
    finding.cause =
        "The barrier is inside a condition or a loop that differs between the block's "
        "threads: guard only the work, and let every thread reach the barrier.";
}

// A note names no element, so that many launches of one kernel give the same note.
std::string idiom_note(const Fault& fault, const Clues& clues) {
    const std::string array = array_of(fault), here = on_line(fault.line), there = on_line(fault.evidence.other_line);
    const bool reads = fault.kind == FindingKind::ReadWriteRace;
    switch (fault.idiom) {
        case Idiom::UnfencedReader:
            return fmt::format(
                "A thread reads {}{} after another thread has handed it on, but the reader has no fence of its own. "
                "That works while the reader's block has not read the same cache line before. A fence between the flag "
                "and this read makes it certain.",
                array, here);
        case Idiom::FirstOfSwap:
            return fmt::format(
                "The read of {}{} may give an old value, since other threads update it atomically. That is safe: the "
                "compare-and-swap loop then tries again.",
                array, here);
        case Idiom::Peek:
            return fmt::format(
                "The read of {}{} may give an old value, since other threads update it atomically{}. The value only "
                "decides whether an atomic is needed, so that is safe if the program can work with an old value.",
                array, here, there);
        case Idiom::VolatileFlag:
            return fmt::format(
                "Threads use {} as a volatile flag: one reads it{} while another writes it{}. That works on every GPU. "
                "Data that goes with the flag needs a fence on each side; `cuda::atomic` has them built in.",
                array, here, there);
        case Idiom::SameValue:
            return fmt::format(
                "Several threads store the same value to one element of {}{}{}. That is safe, since their order does "
                "not change the result.",
                array, reads ? there : here, reads ? ", while others read it" + here : "");
        case Idiom::OldValue:
            return fmt::format(
                "A store to {}{} races with another thread's {}{}. That is safe, since it stores the value that is "
                "already there.",
                array, reads ? there : here, reads ? "read" : "store", reads ? here : there);
        case Idiom::EarlyReturn:
            return fmt::format(
                "{} returns before the barrier{}, where {} of the block's {} arrive. That is safe: a barrier does not "
                "wait for threads that have ended. But they no longer help, for example to fill a tile.",
                thread_name(fault.other_thread.value_or(0), clues.shape()), here, grouped(fault.evidence.arrived),
                counted(clues.shape().block.count(), "thread"));
        case Idiom::None: break;
    }
    return {};
}

}  // namespace gridlens::findings
