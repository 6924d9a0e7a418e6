#include "gpu/findings/race_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "gpu/base/text.h"
#include "gpu/findings/index_causes.h"
#include "gpu/findings/phrases.h"

namespace gridlens::findings {
namespace {

/// Threads that race to write an element also race to read it.
bool is_update(const Clues& clues, const Fault& fault) {
    const Fault* writes = clues.fault(FindingKind::WriteRace, fault);
    const Fault* reads = clues.fault(FindingKind::ReadWriteRace, fault);
    if (writes == nullptr || reads == nullptr || writes->idiom != Idiom::None) return false;
    if (reads->tolerated || writes->index != reads->index) return false;
    if (writes->elements != reads->elements || writes->line != writes->evidence.other_line) return false;
    const bool reader_writes = reads->thread == writes->thread || reads->thread == writes->other_thread;
    return reads->line == writes->line || (reads->line < writes->line && reader_writes);
}

/// An atomic is the cure only where threads are meant to share elements. Where their indices merely overlap, it would
/// hide the race and leave the answer wrong.
std::string lost_update(const Clues& clues, const Fault& fault) {
    if (!is_update(clues, fault)) return {};
    const ptx::Dependence& uses = clues.dependence();
    const u32 index = clues.inputs_of_stores(fault.line).value_or(~ptx::scattering_input);
    u32 varying = ptx::varying_inputs(clues.shape()) & ~ptx::other_input;
    for (int axis = 0; axis < 3 && fault.space == MemorySpace::Shared; ++axis) varying &= ~ptx::block_index_input(axis);
    const bool one_total = fault.array_elements == 1 || (fault.elements == 1 && (index & varying) == 0);
    const bool gathers = (varying & ~index & (uses.addresses | uses.values | uses.branches)) != 0;
    if (!one_total && !gathers && (index & ptx::scattering_input) == 0) return {};
    return "Several threads read an element and write it back, so updates get lost: use an atomic, such as atomicAdd "
           "for +=.";
}

/// Thread 0 comes to the first element of the thread one step on, and they share every element from there.
std::string short_stride(const Clues& clues, const Fault& fault) {
    const auto& [grid, block, shared] = clues.shape();
    const auto step = static_cast<u64>(fault.index);
    if (!fault.buffer || clues.shape().dimensions() > 1 || step < 2 || (step != block.x && step != grid.x)) return {};
    if (fault.thread != 0 || fault.other_thread != step || !clues.dependence().loops) return {};
    if (fault.elements + step != clues.summary.buffers[*fault.buffer].written) return {};
    return fmt::format(
        "Each thread's loop steps by {}, but the launch has {}, so they repeat each other's elements: a grid-stride "
        "loop steps by blockDim.x * gridDim.x.",
        grouped(step), counted(clues.threads(0), "thread"));
}

/// The buffer has an element for each thread, and every block writes those of the first.
std::string index_within_block(const Clues& clues, const Fault& fault) {
    const u64 block = clues.shape().block.x;
    if (!fault.buffer || clues.shape().dimensions() > 1 || clues.shape().grid.x == 1) return {};
    if (clues.inputs_of_stores(fault.line) != ptx::thread_index_input(0)) return {};
    if (fault.elements != block || fault.array_elements <= clues.threads(0) - block) return {};
    return fmt::format("The index of `{}` on line {} leaves out blockIdx.x, so the {} all write the same {}.",
                       fault.array, fault.line, counted(clues.shape().grid.x, "block"), counted(block, "element"));
}

/// Two threads of neighbouring rows that meet at the index which one stride gives them both.
std::string overlapping_rows(const Clues& clues, const Fault& fault) {
    if (!fault.buffer || !fault.other_thread || clues.shape().dimensions() == 1) return {};
    u64 upper = fault.thread, lower = *fault.other_thread;
    if (clues.global_index(upper, 1) > clues.global_index(lower, 1)) std::swap(upper, lower);
    const i64 row = clues.global_index(upper, 1), x = clues.global_index(upper, 0),
              stride = x - clues.global_index(lower, 0);
    if (clues.global_index(lower, 1) != row + 1 || stride < 2 || fault.index != row * stride + x) return {};
    const u64 width = clues.row_width(clues.job.buffers[*fault.buffer]);
    const bool spare = ceil_div(stride, clues.shape().block.x) == clues.shape().grid.x;
    if (std::cmp_equal(width, stride) && spare) {
        return fmt::format(
            "A row has {}, and nothing stops the spare thread at x = {} from running into the next: add a bounds "
            "check along x.",
            counted(width, "element"), grouped(x));
    }
    if (std::cmp_greater(width, stride))
        return fmt::format("The index steps by {} from row to row, but a row has {}.", grouped(stride),
                           counted(width, "element"));
    return fmt::format("The index steps by {0} from row to row, but x goes up to {0} or more: {1}.", grouped(stride),
                       spare ? "that stride is wrong, or x lacks a bounds check" : "the rows overlap");
}

/// The cause of a race between blocks, in a kernel that tries to hand data from one to another.
std::string broken_handoff(const Clues& clues) {
    if (!clues.job.program) return {};
    const ptx::HandoffFlaws flaws = clues.sync_analysis().handoff_flaws();
    if (flaws.unused_result != 0) {
        return fmt::format(
            "The result of the atomic on line {} decides nothing, so no block knows that the others have got that far: "
            "test the result, and go on only where it shows that all blocks have arrived.",
            flaws.unused_result);
    }
    if (flaws.block_fence != 0) {
        return fmt::format(
            "The fence on line {} orders memory only within its own block. To hand data on across "
            "blocks, use `__threadfence()`.",
            flaws.block_fence);
    }
    if (flaws.unfenced == 0) return {};
    return fmt::format(
        "The flag or counter on line {} orders no other data across blocks without a fence: call `__threadfence()` "
        "after writing the data and before setting the flag, and again after seeing the flag.",
        flaws.unfenced);
}

/// The cause of a race between blocks, in a launch that can synchronise its grid.
std::string missing_grid_sync(const Clues& clues, const Fault& fault) {
    if (clues.launch.cooperative_sms == 0) return {};
    const auto [early, late] = std::minmax(fault.line, fault.evidence.other_line);
    const std::string where = early == late ? fmt::format("the read and the write on line {}", late)
                                            : fmt::format("the accesses on lines {} and {}", early, late);
    return fmt::format(
        "Only the grid's sync() orders different blocks, and one is missing between {}{}.", where,
        clues.sync_analysis().leads_from(late, early) && early != late ? ", or before a loop comes round again" : "");
}

/// The cause of a race between blocks, where a barrier stands between the two accesses.
std::string barrier_taken_for_grid_barrier(const Clues& clues, const Fault& fault) {
    const u32 other_line = fault.evidence.other_line;
    if (!clues.job.program || other_line == 0 || (fault.kind == FindingKind::WriteRace && other_line == fault.line))
        return {};
    if (std::string cause = missing_grid_sync(clues, fault); !cause.empty()) return cause;
    const u32 barrier = clues.sync_analysis().barrier_between(fault.line, other_line);
    if (barrier == 0) return {};
    const bool clears = fault.kind == FindingKind::WriteRace &&
                        (fault.operation == Operation::Atomic) != (fault.evidence.other_operation == Operation::Atomic);
    return fmt::format(
        "The barrier on line {} waits only for the threads of its own block, and no barrier reaches across blocks: {}.",
        barrier,
        clears ? fmt::format("set {} before the launch, for example with `cudaMemset`", array_of(fault))
               : "split the kernel there into two launches");
}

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

std::string cause_of_write_race(const Clues& clues, const Fault& fault) {
    // One counter in a loop needs an atomic; a whole array in a loop needs an index.
    std::string cause =
        fault.elements > 1 && fault.space == MemorySpace::Global ? cause_of_repeated_work(clues, fault) : "";
    const u64 block = clues.shape().block.count();
    const bool across_blocks = fault.other_thread && fault.thread / block != *fault.other_thread / block;
    if (cause.empty() && across_blocks && fault.elements > 1) cause = cause_in_block_index(clues);
    if (cause.empty() && across_blocks && is_update(clues, fault)) cause = broken_handoff(clues);
    for (const auto hypothesis : {short_stride, index_within_block, overlapping_rows, lost_update}) {
        if (cause.empty()) cause = hypothesis(clues, fault);
    }
    if (cause.empty() && across_blocks) cause = barrier_taken_for_grid_barrier(clues, fault);
    if (!cause.empty() || across_blocks || fault.line == fault.evidence.other_line || fault.evidence.other_line == 0)
        return cause;
    return fmt::format("No __syncthreads() stands between the writes on lines {} and {}.", fault.line,
                       fault.evidence.other_line);
}

std::string cause_of_read_race(const Clues& clues, const Fault& fault) {
    const Evidence& evidence = fault.evidence;
    if (is_update(clues, fault)) return cause_of_write_race(clues, *clues.fault(FindingKind::WriteRace, fault));
    if (evidence.across_blocks) {
        std::string cause = broken_handoff(clues);
        if (cause.empty()) cause = barrier_taken_for_grid_barrier(clues, fault);
        if (!cause.empty() || fault.tolerated) return cause;
        const u64 block = clues.shape().block.count();
        return fmt::format(
            "{} barrier reaches across blocks, not even __syncthreads(): write to a second buffer, or do the reading "
            "in a later launch.",
            fault.thread / block != fault.other_thread.value_or(0) / block
                ? "No"
                : "Those two share a block, but threads of different blocks race too, and no");
    }
    if (fault.tolerated) return {};
    // Threads that write wherever their data leads, as in a search of a graph, have no phases for a barrier to part.
    if (fault.buffer && (clues.inputs_of_stores(evidence.other_line).value_or(0) & ptx::scattering_input) != 0)
        return {};
    if (evidence.is_volatile && !evidence.across_warps) {
        return "This is warp-synchronous code: volatile orders nothing, and since Volta a warp's lanes need not run in "
               "step. Put __syncwarp() between each read and write.";
    }
    const char* barrier = evidence.across_warps ? "__syncthreads()" : "__syncthreads() or __syncwarp()";
    if (evidence.other_line == fault.line)
        return fmt::format("A {} is missing between one thread's write and another's read on that line.", barrier);
    const auto [early, late] = std::minmax(evidence.other_line, fault.line);
    const char *first = early == fault.line ? "read" : "write", *second = early == fault.line ? "write" : "read";
    const ptx::Dependence& uses = clues.dependence();
    const auto next = uses.barriers.upper_bound(early);
    if (next != uses.barriers.end() && *next < late) {
        if (!clues.sync_analysis().leads_from(late, early)) {
            return fmt::format(
                "A {} is missing between the {} on line {} and the {} on line {}: these threads do not both pass the "
                "one on line {}.",
                barrier, first, early, second, late, *next);
        }
        return fmt::format(
            "A second {} is missing after the {} on line {}, before a loop comes round to the {} on line {}.", barrier,
            second, late, first, early);
    }
    return fmt::format("A {} is missing between the {} on line {} and the {} on line {}{}.", barrier, first, early,
                       second, late,
                       uses.loops && uses.barriers.contains(0) ? ", or before a loop comes round again" : "");
}

}  // namespace

std::string repeated_work(const Clues& clues, const Fault& fault) {
    if (fault.evidence.same_stores < 2) return {};
    for (const Fault& other : clues.summary.faults) {
        // The count is then of a thread that did not finish.
        if (other.kind == FindingKind::Assertion ||
            (other.kind == FindingKind::NoProgress && (other.halt == Halt::Stuck || other.halt == Halt::OutOfSteps)))
            return {};
    }
    const ptx::Dependence& uses = clues.dependence();
    const u32 varying = ptx::varying_inputs(clues.shape());
    if (!uses.loops || ((uses.addresses | uses.values) & varying) != 0) return {};
    const std::map<std::string, std::string_view> nouns = {{"add", "additions"},
                                                           {"sub", "subtractions"},
                                                           {"mul", "multiplications"},
                                                           {"div", "divisions"},
                                                           {"ld", "copies"}};
    const auto noun = uses.stores.size() == 1 ? nouns.find(uses.stores.begin()->second) : nouns.end();
    return fmt::format("Every thread {} the same {} {}",
                       (uses.branches & varying) == 0 ? "does" : "of the first warp does",
                       grouped(fault.evidence.same_stores), noun != nouns.end() ? noun->second : "writes");
}

std::string cause_of_repeated_work(const Clues& clues, const Fault& fault) {
    const std::string work = repeated_work(clues, fault);
    if (work.empty()) return {};
    // Where the launch was stopped for this, that finding says the rest.
    if (fault.kind != FindingKind::NoProgress &&
        std::ranges::count(clues.summary.faults, FindingKind::NoProgress, &Fault::kind) != 0)
        return work + '.';
    return work +
           ", because no index depends on threadIdx or blockIdx. In place of the loops, give each thread its own "
           "element.";
}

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
