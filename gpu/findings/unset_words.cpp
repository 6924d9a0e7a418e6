#include "gpu/findings/unset_words.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/core/text.h"
#include "gpu/findings/phrases.h"

namespace gridlens::findings {
namespace {

bool is_wholly_unset(const Clues& clues, std::size_t number) {
    const Buffer& buffer = clues.job.buffers[number];
    const auto writes = [number](const LaunchSummary& launch) { return launch.buffers[number].written != 0; };
    return (buffer.set ? buffer.set->count() == 0 : buffer.fill == Fill::Unset) &&
           std::ranges::none_of(clues.earlier, writes);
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

std::string cause_of_unset_read(const Clues& clues, const Fault& fault) {
    const bool shared = fault.space == MemorySpace::Shared;
    if (shared && is_left_by_spare_threads(clues, fault))
        return "The spare threads past the end of the data skip their store, so their slots stay unset: have them "
               "store 0.";
    if (fault.evidence.accumulates || fault.operation == Operation::Atomic) {
        if (fault.buffer && !is_wholly_unset(clues, *fault.buffer)) {
            return fmt::format(
                "The kernel builds on the old value of {}, and only part of it is set before this launch.",
                fault.array);
        }
        return fmt::format("The kernel builds on the old value of {}, which does not start as zero: {}.", fault.array,
                           shared ? "set it first, and then call __syncthreads()" : "set it first, as cudaMemset does");
    }
    if (shared || !fault.buffer || fault.elements != fault.array_elements) return {};
    if (!fault.detail.empty() || !is_wholly_unset(clues, *fault.buffer)) return {};
    return fmt::format("No part of {} is set before this launch: copy its values to the device first.", fault.array);
}

}  // namespace

/// Where only a field is unset, the fault's detail names it.
void word_unset_read(Finding& finding, const Fault& fault, const Clues& clues) {
    const LaunchShape& shape = clues.shape();
    finding.title = elements_are(fault.elements, array_of(fault)) + " read but never set";
    finding.message = fmt::format(
        "{} {} {}{}, and nothing has set it{}. Gridlens gave 0. On a real GPU it holds whatever "
        "was there before.",
        who(fault.thread, shape), verb_of(fault.operation), element_of(fault) + fault.detail, on_line(fault.line),
        fault.space == MemorySpace::Shared ? " in this block" : "");
    finding.cause = cause_of_unset_read(clues, fault);
}

}  // namespace gridlens::findings
