// Causes of races and of unset reads.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "gpu/analysis/clues.h"
#include "gpu/core/text.h"

namespace gridlens::analysis {
namespace {

/// Threads that race to write an element also race to read it.
std::string lost_update(const Clues& clues, const Fault& fault) {
    const Fault* writes = clues.fault(FindingKind::WriteRace, fault);
    const Fault* reads = clues.fault(FindingKind::ReadWriteRace, fault);
    if (writes == nullptr || reads == nullptr || reads->tolerated || writes->index != reads->index) return {};
    if (writes->elements != reads->elements || writes->line != writes->evidence.other_line) return {};
    const bool reader_writes = reads->thread == writes->thread || reads->thread == writes->other_thread;
    if (reads->line > writes->line || (reads->line != writes->line && !reader_writes)) return {};
    return "Several threads read an element and write it back, so updates get lost: use an atomic, such as atomicAdd "
           "for +=.";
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

/// The unset slots are those of the threads past the end of the data.
bool is_left_by_spare_threads(const Clues& clues, const Fault& fault) {
    const auto& [grid, block, shared] = clues.shape();
    const ThreadPlace place = place_of(fault.thread, clues.shape());
    if (clues.shape().dimensions() > 1) {
        const auto ragged = [&](int axis) {
            for (u64 size = clues.threads(axis) - block[axis] + 1; size < clues.threads(axis); ++size) {
                if (clues.is_argument(size)) return place.block[axis] + 1 == grid[axis];
            }
            return false;
        };
        return fault.thread >= block.count() && (ragged(0) || ragged(1));
    }
    const u64 size = clues.threads(0) - fault.elements;
    const auto has_size = [size](const Buffer& buffer) { return buffer.elements() == size; };
    return place.block.x + 1 == grid.x && fault.index + fault.elements == block.x &&
           (clues.is_argument(size) || std::ranges::any_of(clues.job.buffers, has_size));
}

}  // namespace

std::string repeated_work(const Clues& clues, const Fault& fault) {
    if (fault.evidence.same_stores < 2) return {};
    for (const Fault& other : clues.summary.faults) {
        // The count is then of a thread that did not finish.
        if (other.kind == FindingKind::Assertion ||
            (other.kind == FindingKind::NoProgress && other.halt == Halt::Stuck))
            return {};
    }
    const ptx::Dependence uses = clues.dependence();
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
    return work +
           ", because no index depends on threadIdx or blockIdx. In place of the loops, give each thread its own "
           "element.";
}

std::string cause_of_write_race(const Clues& clues, const Fault& fault) {
    // One counter in a loop needs an atomic; a whole array in a loop needs an index.
    std::string cause =
        fault.elements > 1 && fault.space == MemorySpace::Global ? cause_of_repeated_work(clues, fault) : "";
    const u64 block = clues.shape().block.count();
    const bool across_blocks = fault.other_thread && fault.thread / block != *fault.other_thread / block;
    if (cause.empty() && across_blocks && fault.elements > 1) cause = cause_in_block_index(clues);
    if (cause.empty()) cause = overlapping_rows(clues, fault);
    if (cause.empty()) cause = lost_update(clues, fault);
    if (!cause.empty() || across_blocks || fault.line == fault.evidence.other_line || fault.evidence.other_line == 0)
        return cause;
    return fmt::format("No __syncthreads() stands between the writes on lines {} and {}.", fault.line,
                       fault.evidence.other_line);
}

std::string cause_of_read_race(const Clues& clues, const Fault& fault) {
    const Evidence& evidence = fault.evidence;
    if (const Fault* writes = clues.fault(FindingKind::WriteRace, fault);
        writes != nullptr && !lost_update(clues, fault).empty())
        return cause_of_write_race(clues, *writes);
    if (fault.tolerated) return {};
    if (evidence.across_blocks) {
        return "No barrier reaches across blocks, not even __syncthreads(): write to a second buffer, or do the "
               "reading in a "
               "later launch.";
    }
    if (evidence.is_volatile && !evidence.across_warps) {
        return "This is warp-synchronous code: volatile orders nothing, and since Volta a warp's lanes need not run in "
               "step. Put "
               "__syncwarp() between each read and write.";
    }
    const char* barrier = evidence.across_warps ? "__syncthreads()" : "__syncthreads() or __syncwarp()";
    if (evidence.other_line == fault.line)
        return fmt::format("A {} is missing between one thread's write and another's read on that line.", barrier);
    const auto [early, late] = std::minmax(evidence.other_line, fault.line);
    const char *first = early == fault.line ? "read" : "write", *second = early == fault.line ? "write" : "read";
    const ptx::Dependence uses = clues.dependence();
    const auto next = uses.barriers.upper_bound(early);
    if (uses.loops && next != uses.barriers.end() && *next < late) {
        return fmt::format(
            "A second {} is missing after the {} on line {}, before a loop comes round to the {} on line {}.", barrier,
            second, late, first, early);
    }
    return fmt::format("A {} is missing between the {} on line {} and the {} on line {}{}.", barrier, first, early,
                       second, late,
                       uses.loops && uses.barriers.contains(0) ? ", or before a loop comes round again" : "");
}

std::string cause_of_unset_read(const Clues& clues, const Fault& fault) {
    const bool shared = fault.space == MemorySpace::Shared;
    if (shared && is_left_by_spare_threads(clues, fault))
        return "The spare threads past the end of the data skip their store, so their slots stay unset: have them "
               "store 0.";
    if (fault.evidence.accumulates || fault.operation == Operation::Atomic) {
        return fmt::format("The kernel builds on the old value of {}, which does not start as zero: {}.", fault.array,
                           shared ? "set it first, and then call __syncthreads()" : "set it first, as cudaMemset does");
    }
    if (shared || !fault.buffer || fault.elements != fault.array_elements) return {};
    return fmt::format("No part of {} is set before this launch: copy its values to the device first.", fault.array);
}

}  // namespace gridlens::analysis
