#include "gpu/findings/unset_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "gpu/base/text.h"
#include "gpu/findings/phrases.h"

namespace gridlens::findings {
namespace {

/// Cards know an element for code by its brackets. Other names need backticks.
std::string as_code(const std::string& name) { return name.ends_with(']') ? name : '`' + name + '`'; }

/// Whether the unset slots are those of the threads past the end of the data.
bool is_left_by_spare_threads(const Clues& clues, const Fault& fault) {
    const auto& [grid, block, shared] = clues.shape();
    const u64 reader = fault.evidence.unset.origin_thread;
    const ThreadPlace place = place_of(reader, clues.shape());
    if (clues.shape().dimensions() > 1) {
        const auto ragged = [&](int axis) {
            for (u64 size = clues.threads(axis) - block[axis] + 1; size < clues.threads(axis); ++size) {
                if (clues.is_argument(size)) return place.block[axis] + 1 == grid[axis];
            }
            return false;
        };
        return reader >= block.count() && (ragged(0) || ragged(1));
    }
    const u64 size = clues.threads(0) - fault.elements;
    const auto has_size = [size](const Buffer& buffer) { return buffer.elements() == size; };
    return place.block.x + 1 == grid.x && fault.evidence.unset.indices.front() + fault.elements == block.x &&
           (clues.is_argument(size) || std::ranges::any_of(clues.job.buffers, has_size));
}

std::string cause_of_unset_read(const Clues& clues, const Fault& fault) {
    const bool shared = fault.space == MemorySpace::Shared;
    if (shared && is_left_by_spare_threads(clues, fault))
        return "The spare threads past the end of the data skip their store, so their slots stay unset: have them "
               "store 0.";
    if (fault.evidence.accumulates || fault.operation == Operation::Atomic) {
        if (fault.buffer && !fault.evidence.unset.wholly_unset) {
            return fmt::format(
                "The kernel builds on the old value of `{}`, and only part of it is set before this launch.",
                fault.array);
        }
        return fmt::format("The kernel builds on the old value of `{}`, which does not start as zero: {}.", fault.array,
                           shared ? "set it first, and then call __syncthreads()" : "set it first, as cudaMemset does");
    }
    if (shared || !fault.buffer || fault.elements != fault.array_elements) return {};
    if (!fault.evidence.unset.wholly_unset) return {};
    return fmt::format("No part of `{}` is set before this launch: copy its values to the device first.", fault.array);
}

std::string cause_of_unset_shuffle(const Clues& clues, const Fault& fault) {
    const u64 threads = clues.shape().block.count(), last_lanes = threads % warp_size;
    const bool in_last_warp = fault.evidence.unset.origin_thread % threads >= threads - last_lanes;
    if (in_last_warp && std::cmp_greater_equal(fault.index, last_lanes)) {
        return fmt::format(
            "A block has {}, so its last warp has only {}: round the block's size up to a multiple of 32, and let the "
            "spare threads bring a value that changes nothing, such as 0.",
            counted(threads, "thread"), counted(last_lanes, "lane"));
    }
    return "That lane has returned, has skipped the shuffle or is not in its mask: let every lane take part, and let "
           "the spare ones bring a value that changes nothing, such as 0.";
}

std::string cause_of_unset_local(const Fault& fault) {
    if (fault.array.empty()) return "A variable has no initial value, or a function ends without a return statement.";
    return fmt::format("A local variable does not start as zero: give `{}` a value where it is declared.", fault.array);
}

/// "The value decides a branch on line 12."
std::string use_sentence(const Fault& fault, const LaunchShape& shape) {
    const UnsetTrail& trail = fault.evidence.unset;
    const bool names_thread = trail.from_earlier_launch || fault.thread != trail.origin_thread ||
                              (fault.space == MemorySpace::Local && !trail.shuffle);
    const std::string where =
        on_line(fault.line) + (names_thread ? ", in " + thread_name(fault.thread, shape, false) : "");
    switch (trail.use) {
        case UnsetUse::Branch: return fmt::format("The value decides a branch{}.", where);
        case UnsetUse::Address: return fmt::format("The value decides an address{}.", where);
        case UnsetUse::Print: return fmt::format("The value goes into a printf{}.", where);
        case UnsetUse::AtomicOperand: return fmt::format("The value goes into an atomic{}.", where);
        case UnsetUse::AtomicTarget: return fmt::format("An atomic builds on the value{}.", where);
        case UnsetUse::Result: break;
    }
    return fmt::format("The value goes into {}{}, and so into a result.", as_code(trail.result), where);
}

/// "Thread 5 of block 1 reads a[37] on line 9, and nothing has set it."
std::string origin_sentence(const Fault& fault, const LaunchShape& shape) {
    const UnsetTrail& trail = fault.evidence.unset;
    const std::string line = on_line(trail.origin_line);
    const std::string thread = trail.from_earlier_launch ? fmt::format("An earlier launch, of `{}`,", trail.kernel)
                                                         : thread_name(trail.origin_thread, shape);
    if (trail.shuffle) {
        return fmt::format("{} reads lane {} in the shuffle{}, but that lane takes no part in it.", thread, fault.index,
                           line);
    }
    if (fault.space != MemorySpace::Local) {
        return fmt::format(
            "{} {} {}{}, and nothing has set it{}.", thread,
            fault.operation == Operation::Atomic && !trail.from_earlier_launch && trail.origin_line == fault.line
                ? verb_of(Operation::Atomic)
                : verb_of(Operation::Read),
            as_code(trail.element), line, fault.space == MemorySpace::Shared ? " in this block" : "");
    }
    const std::string launch =
        trail.from_earlier_launch ? fmt::format(" by an earlier launch, of `{}`,", trail.kernel) : "";
    if (fault.array.empty()) return fmt::format("A local variable is read{} before anything has set it.", launch);
    return fmt::format("{}{} is read{} before anything has set it.", as_code(trail.element),
                       line.empty() ? "" : fmt::format(", which is declared{},", line), launch);
}

std::string unset_title(const Fault& fault) {
    const UnsetTrail& trail = fault.evidence.unset;
    if (trail.shuffle) return "A shuffle reads from a lane that takes no part";
    if (fault.array.empty()) return "A local variable is read but never set";
    if (trail.element.find('[') != fault.array.size()) return as_code(trail.element) + " is read but never set";
    return (trail.counted_all ? "" : "At least ") + elements_are(fault.elements, as_code(fault.array)) +
           " read but never set";
}

}  // namespace

void describe_unset_read(Finding& finding, const Fault& fault, const Clues& clues) {
    const UnsetTrail& trail = fault.evidence.unset;
    const bool is_the_atomic = trail.use == UnsetUse::AtomicTarget && !trail.from_earlier_launch &&
                               trail.origin_line == fault.line && fault.space != MemorySpace::Local;
    finding.title = unset_title(fault);
    finding.message = fmt::format("{} {}Gridlens gave 0. On a real GPU {}.", origin_sentence(fault, clues.shape()),
                                  is_the_atomic ? "" : use_sentence(fault, clues.shape()) + ' ',
                                  trail.shuffle ? "the value is undefined" : "it holds whatever was there before");
    if (fault.space == MemorySpace::Local && !trail.shuffle) {
        finding.cause = cause_of_unset_local(fault);
    } else if (!trail.from_earlier_launch) {
        finding.cause = trail.shuffle ? cause_of_unset_shuffle(clues, fault) : cause_of_unset_read(clues, fault);
    }
}

std::string lost_values_note(const Clues& clues) {
    const LostValues lost = clues.summary.lost_values.value_or(LostValues());
    const u64 threads = clues.shape().block.count();
    std::string text =
        fmt::format("The first block loads {} of `{}`, and {} of them {} no result. For example, {}[{}] is loaded{}{}.",
                    counted(lost.loaded, "element"), lost.array, grouped(lost.lost),
                    lost.lost == 1 ? "reaches" : "reach", lost.array, lost.index, on_line(lost.line),
                    lost.left_in.empty() ? "" : " and gets no further than " + lost.left_in);
    if (!std::has_single_bit(threads) && !lost.left_in.empty()) {
        text += fmt::format(" A reduction that halves its stride needs a power of two, and the block has {}.",
                            counted(threads, "thread"));
    }
    return text;
}

}  // namespace gridlens::findings
