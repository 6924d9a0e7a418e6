#include "gpu/findings/kinds.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "gpu/base/text.h"
#include "gpu/findings/index_causes.h"
#include "gpu/findings/phrases.h"
#include "gpu/findings/progress_words.h"
#include "gpu/findings/race_words.h"
#include "gpu/findings/unset_words.h"

namespace gridlens::findings {
namespace {

std::string cause_in_overflow(const Overflow& overflow) {
    const auto [line, sign, left, right] = overflow;
    const i64 result = sign == '+' ? left + right : sign == '-' ? left - right : left * right;
    return fmt::format(
        "The index comes from an integer overflow{}: {} {} {} is {}, which does not fit in an int. Calculate it in 64 "
        "bits: cast one operand to long long or size_t first.",
        on_line(line), grouped(left), sign, grouped(right), grouped(result));
}

/// What is wrong with the conversion, and then what to do about it.
std::pair<std::string, std::string> printf_mistake_words(const Fault& fault) {
    const std::string& conversion = fault.detail;
    const std::string value = fmt::format("value {} after the format", fault.index);
    const auto has = [&conversion](std::string_view part) { return conversion.find(part) != std::string::npos; };
    switch (fault.evidence.printf_mistake) {
        case PrintfMistake::Missing:
            return {fmt::format("{} needs {}, and the call does not have it", conversion, value),
                    "Pass one value for each conversion, and write %% for a percent sign."};
        case PrintfMistake::TooMany:
            return {"it passes more than 32 values, which is the most that a kernel's printf takes",
                    "Split the call in two."};
        case PrintfMistake::FloatAsInteger:
            return {fmt::format("{} is given {}, which is a floating-point number", conversion, value),
                    "Print it with %f or %g."};
        case PrintfMistake::WrongSize:
            return {fmt::format("{} is given {}, which has {}", conversion, value,
                                counted(fault.evidence.element_bytes, "byte")),
                    fault.evidence.element_bytes == 8
                        ? "Print a 64-bit integer with %lld or %llu."
                        : "Print an int with %d, or cast the value to the conversion's type."};
        case PrintfMistake::Unknown: break;
    }
    return {fmt::format("a kernel's printf does not have the conversion {}", conversion),
            has(".*")                          ? "Write the precision into the format, as in %.2f."
            : has("hh")                        ? "Leave out the hh."
            : has("z") || has("t") || has("j") ? "Use %llu or %lld, and cast the value to that type."
                                               : "Write %% if a percent sign is meant."};
}

void describe_out_of_bounds(Finding& finding, const Fault& fault, const Clues& clues) {
    const LaunchShape& shape = clues.shape();
    const std::string action = fmt::format("{} {}", thread_name(fault.thread, shape), verb_of(fault.operation));
    if (fault.array.empty() && fault.space == MemorySpace::Global) {
        finding.title = "A pointer is aimed at nothing";
        finding.message =
            fmt::format("{} through a pointer that is not into any array{}.", action, on_line(fault.line));
    } else if (fault.array.empty()) {
        finding.title = fmt::format("An access is outside {}", array_of(fault));
        finding.message = fmt::format("{} outside its {}{}.", action, array_of(fault), on_line(fault.line));
    } else {
        finding.title = fmt::format("{} {} outside the array {}", grouped(fault.elements),
                                    fault.elements == 1 ? "index is" : "indices are", array_of(fault));
        const std::string but = fault.index < 0 ? "starts at index 0"
                                : std::cmp_less(fault.index, fault.array_elements)
                                    ? "ends before that access does"
                                    : "has " + counted(fault.array_elements, "element");
        const std::string alias = fault.evidence.spelling.empty()
                                      ? ""
                                      : fmt::format(", which is the same place as {}[{}]", fault.array, fault.index);
        finding.message = fmt::format("{} {}{}{}, but `{}` {}.", action, element_of(fault), on_line(fault.line), alias,
                                      fault.array, but);
    }
    if (fault.space == MemorySpace::Local && !fault.array.empty()) {
        finding.message +=
            fault.operation == Operation::Read
                ? " Gridlens blocked it and gave 0. On a real GPU it may read another of the thread's variables."
                : " Gridlens blocked it. On a real GPU it may overwrite another of the thread's variables.";
    } else {
        finding.message += fault.operation == Operation::Read
                               ? " Gridlens blocked it and gave 0. A real GPU may silently read other data, and such a "
                                 "write may corrupt memory."
                               : " Gridlens blocked it. A real GPU may silently corrupt memory.";
    }
    finding.cause =
        fault.evidence.overflow ? cause_in_overflow(*fault.evidence.overflow) : cause_of_out_of_bounds(clues, fault);
}

void describe_assertion(Finding& finding, const Fault& fault, const Clues& clues) {
    if (fault.evidence.at_grid_sync) {
        finding.title = "The grid is synchronised in a launch that is not cooperative";
        finding.message = fmt::format(
            "{} calls the grid's sync(){}, which works only in a cooperative launch. A real GPU stops the kernel, and "
            "later CUDA calls fail.",
            thread_name(fault.thread, clues.shape()), on_line(fault.line));
        finding.cause = "Launch the kernel with cudaLaunchCooperativeKernel, and not with <<< >>>.";
        return;
    }
    // A trap has no text.
    finding.title = fault.detail.empty() ? "A thread aborts the kernel" : "An assertion fails";
    finding.message =
        fmt::format("{} {}{}{}. A real GPU stops the kernel, and later CUDA calls fail.",
                    thread_name(fault.thread, clues.shape()), fault.detail.empty() ? "aborts" : "fails a check",
                    on_line(fault.line), fault.detail.empty() ? "" : ": " + fault.detail);
}

void describe_division(Finding& finding, const Fault& fault, const Clues& clues) {
    finding.title = "An integer is divided by zero";
    finding.message = fmt::format(
        "{} divides an integer by zero{}. A real GPU goes on without an error, and the result means nothing.",
        thread_name(fault.thread, clues.shape()), on_line(fault.line));
}

void describe_misaligned(Finding& finding, const Fault& fault, const Clues& clues) {
    const std::string action = fmt::format("{} {} {}{}", thread_name(fault.thread, clues.shape()),
                                           verb_of(fault.operation), element_of(fault), on_line(fault.line));
    finding.title = fmt::format("An access to {} is misaligned", array_of(fault));
    if (!fault.detail.empty()) {
        finding.message = fmt::format(
            "{} as a field of a {}, through a pointer that is not a multiple of {} bytes. An optimised build reaches "
            "neighbouring fields in one access, and a real GPU then stops the kernel with cudaErrorMisalignedAddress.",
            action, fault.detail, fault.evidence.element_bytes);
        finding.cause = fmt::format("Cast to {}* only at a multiple of {} bytes from the start of the array.",
                                    fault.detail, fault.evidence.element_bytes);
        return;
    }
    finding.message = action +
                      " at an address that is not a multiple of the access's size. Gridlens blocked it. A real GPU "
                      "stops the kernel with cudaErrorMisalignedAddress.";
    if (fault.evidence.spelling.empty() || fault.evidence.spelling.starts_with(fault.array + '[')) return;
    finding.cause = fmt::format(
        "{} points into the same allocation as `{}`: round its offset up to a multiple of its elements' size, or put "
        "the larger type first.",
        array_of(fault), fault.array);
}

/// The fault's `elements` is the depth, and its `element_bytes` the size of one call.
void describe_stack_overflow(Finding& finding, const Fault& fault, const Clues& clues) {
    finding.title = "A thread's stack overflows";
    finding.message = fmt::format(
        "{} makes a recursive call{} when it is already {} deep. Each call takes at least {}, even in an optimised "
        "build, and a thread's stack has {}. Gridlens stopped the launch. A real GPU stops the kernel with "
        "cudaErrorIllegalAddress.",
        thread_name(fault.thread, clues.shape()), on_line(fault.line), counted(fault.elements, "call"),
        counted(fault.evidence.element_bytes, "byte"), counted(clues.job.stack_bytes, "byte"));
    finding.cause =
        "Check that the recursion ends. If it does, turn it into a loop, or raise the limit with "
        "cudaDeviceSetLimit(cudaLimitStackSize, bytes).";
}

void describe_invalid_atomic(Finding& finding, const Fault& fault, const Clues& clues) {
    finding.title = "An atomic is aimed at a thread's own memory";
    finding.message = fmt::format(
        "{} atomically updates {}{}. Atomics work only on global and shared memory, so a real GPU stops the kernel "
        "with an error.",
        thread_name(fault.thread, clues.shape()),
        fault.array.empty() ? "a local variable" : "its local variable `" + fault.array + '`', on_line(fault.line));
    finding.cause =
        "Each thread has its own copy of a local variable: update it without an atomic, or make it __shared__ if the "
        "block's threads are to share it.";
}

void describe_shared_overlap(Finding& finding, const Fault& fault, const Clues& clues) {
    finding.title = fmt::format("`{}` and `{}` are the same memory", fault.array, fault.detail);
    finding.message = fmt::format(
        "{} reads {}{}, but the store to `{}`{} has overwritten it. All the extern __shared__ arrays of a kernel start "
        "at the same address, on a real GPU too.",
        thread_name(fault.thread, clues.shape()), element_of(fault), on_line(fault.line), fault.detail,
        on_line(fault.evidence.other_line));
    finding.cause = "Declare one extern __shared__ array, and make the other a pointer to its second part.";
}

void describe_invalid_printf(Finding& finding, const Fault& fault, const Clues& clues) {
    const auto [mistake, cause] = printf_mistake_words(fault);
    finding.title = "A printf prints wrong text on a GPU";
    finding.message = fmt::format("{} calls printf{}, but {}. A real GPU does not print what was meant.",
                                  thread_name(fault.thread, clues.shape()), on_line(fault.line), mistake);
    finding.cause = cause;
}

/// Stands in the rows of the kinds that are no Fault. The code that finds one of those describes it too.
void describe_elsewhere(Finding& /*finding*/, const Fault& /*fault*/, const Clues& /*clues*/) {
    throw std::logic_error("an engine reported a kind of finding that is no fault");
}

constexpr auto kinds = std::to_array<KindRow>({
    {FindingKind::InvalidLaunch, "invalid-launch", PointsAt::Nothing, CheckedBy::AnyEngine, describe_elsewhere},
    {FindingKind::OutOfBounds, "out-of-bounds", PointsAt::Elements, CheckedBy::AnyEngine, describe_out_of_bounds},
    {FindingKind::Unwritten, "unwritten", PointsAt::Elements, CheckedBy::Simulator, describe_elsewhere},
    {FindingKind::WriteRace, "write-race", PointsAt::Elements, CheckedBy::Simulator, describe_write_race},
    {FindingKind::ReadWriteRace, "read-write-race", PointsAt::Elements, CheckedBy::Simulator, describe_read_race},
    {FindingKind::BarrierDivergence, "barrier-divergence", PointsAt::Nothing, CheckedBy::Simulator,
     describe_divergence},
    {FindingKind::UninitializedRead, "uninitialized-read", PointsAt::Elements, CheckedBy::Simulator,
     describe_unset_read},
    {FindingKind::ApiError, "api-error", PointsAt::Nothing, CheckedBy::Program, describe_elsewhere},
    {FindingKind::StreamRace, "stream-race", PointsAt::Array, CheckedBy::Program, describe_elsewhere},
    {FindingKind::Misaligned, "misaligned", PointsAt::Array, CheckedBy::AnyEngine, describe_misaligned},
    {FindingKind::Assertion, "assertion", PointsAt::Nothing, CheckedBy::AnyEngine, describe_assertion},
    {FindingKind::DivisionByZero, "division-by-zero", PointsAt::Nothing, CheckedBy::AnyEngine, describe_division},
    {FindingKind::NoProgress, "no-progress", PointsAt::Nothing, CheckedBy::Simulator, describe_no_progress},
    {FindingKind::StackOverflow, "stack-overflow", PointsAt::Nothing, CheckedBy::Simulator, describe_stack_overflow},
    {FindingKind::InvalidAtomic, "invalid-atomic", PointsAt::Array, CheckedBy::Simulator, describe_invalid_atomic},
    {FindingKind::SharedOverlap, "shared-overlap", PointsAt::Elements, CheckedBy::Simulator, describe_shared_overlap},
    {FindingKind::InvalidPrintf, "invalid-printf", PointsAt::Nothing, CheckedBy::Simulator, describe_invalid_printf},
});

constexpr bool has_one_row_for_each_kind() {
    for (u8 kind = 0; kind < static_cast<u8>(FindingKind::Count); ++kind) {
        if (std::ranges::count(kinds, FindingKind{kind}, &KindRow::kind) != 1) return false;
    }
    return true;
}
static_assert(has_one_row_for_each_kind(), "Every FindingKind needs one row in the table above.");

}  // namespace

std::span<const KindRow> all_kinds() { return kinds; }

const KindRow& kind_of(FindingKind kind) { return *std::ranges::find(kinds, kind, &KindRow::kind); }

std::string_view name_of(FindingKind kind) {
    const auto found = std::ranges::find(kinds, kind, &KindRow::kind);
    return found == kinds.end() ? "" : found->name;
}

std::optional<FindingKind> finding_kind_named(std::string_view name) {
    const auto found = std::ranges::find(kinds, name, &KindRow::name);
    return found == kinds.end() ? std::nullopt : std::optional(found->kind);
}

std::string_view name_of(MemorySpace space) {
    constexpr std::array names = {"global", "shared", "local", "constant"};
    return names.at(static_cast<std::size_t>(space));
}

std::string_view name_of(ThreadState state) {
    constexpr std::array names = {"masked", "other", "reads", "writes", "out-of-bounds", "not-run"};
    return names.at(static_cast<std::size_t>(state));
}

std::string_view name_of(Operation operation) {
    constexpr std::array names = {"read", "write", "atomic"};
    return names.at(static_cast<std::size_t>(operation));
}

std::string_view name_of(Severity severity) { return severity == Severity::Error ? "error" : "warning"; }

}  // namespace gridlens::findings
