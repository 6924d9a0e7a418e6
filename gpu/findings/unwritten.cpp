#include "gpu/findings/unwritten.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/findings/phrases.h"
#include "gpu/findings/slips.h"

namespace gridlens::findings {
namespace {

/// "c[176] (that is, c[8][16])" in a buffer of two dimensions.
std::string shaped_element(const Buffer& buffer, u64 index) {
    const std::string flat = fmt::format("{}[{}]", buffer.name, index);
    return buffer.shape.size() > 1
               ? fmt::format("{} (that is, {}{})", flat, buffer.name, subscripts_text(index, buffer.shape))
               : flat;
}

/// "72 of the 200 elements in `c`; the first is c[36]".
std::string untouched_text(const Buffer& buffer, const BufferSummary& left) {
    return fmt::format("{} of the {} in `{}`{} {}", grouped(left.untouched), counted(buffer.elements(), "element"),
                       buffer.name, left.untouched == 1 ? ":" : "; the first is",
                       shaped_element(buffer, left.first_untouched));
}

/// What a launch with a fault leaves untouched is most likely an echo of its fault, and gets no note.
bool has_fault(const Clues& clues) { return std::ranges::count(clues.summary.faults, Idiom::None, &Fault::idiom) != 0; }

/// An `unwritten` finding with all its facts but the example's index.
Finding unwritten_finding(std::size_t number, const Clues& clues, u64 elements, std::string title,
                          const std::string& what, const std::string& cause) {
    Finding finding = {.kind = FindingKind::Unwritten,
                       .severity = Severity::Warning,
                       .launch = clues.launch_number(),
                       .space = MemorySpace::Global,
                       .array = clues.job.buffers[number].name,
                       .elements = elements,
                       .line = clues.summary.buffers[number].store_line,
                       .title = std::move(title),
                       .message = what,
                       .buffer = number};
    set_cause(finding, cause);
    return finding;
}

std::optional<Untouched> unwritten_output(std::size_t number, const Clues& clues, const Record& record) {
    const Buffer& buffer = clues.job.buffers[number];
    const BufferSummary& left = clues.summary.buffers[number];
    const std::size_t launch = clues.launch_number();
    const bool one = left.untouched == 1;
    const std::string what = "No thread reaches " + untouched_text(buffer, left) + ". ";
    const std::string kept =
        buffer.is_set(left.first_untouched)
            ? (one ? "It keeps its value." : "They keep their values.")
            : (one ? "It stays unset, and must not be used." : "They stay unset, and must not be used.");
    Untouched said = {.note = {launch, what + kept + " That is usual for a border, a sparse output or spare room."}};
    const std::optional<Slip> slip = slip_in(clues, number, record.partial_cells.at(launch));
    if (!slip) return has_fault(clues) ? std::nullopt : std::optional(said);
    said.size_told = slip->size_told;
    said.finding = unwritten_finding(
        number, clues, left.untouched, elements_are(left.untouched, '`' + buffer.name + '`') + " never written",
        fmt::format("{}On a real GPU {} whatever was there before.", what, one ? "it keeps" : "they keep"),
        slip->cause);
    said.finding->index = static_cast<i64>(left.first_untouched);
    return said;
}

/// An input is worth a note if much of it is left, or if its end is left though the kernel is told its size.
std::optional<Untouched> unread_input(std::size_t number, const Clues& clues) {
    constexpr u64 much = 8;  // one part in this many
    const Buffer& buffer = clues.job.buffers[number];
    const BufferSummary& left = clues.summary.buffers[number];
    const u64 size = buffer.elements(), used = size - left.untouched;
    const bool only_the_end = left.first_untouched == used;
    if (!buffer.is_set(left.first_untouched) || (only_the_end && clues.is_argument(used))) return std::nullopt;
    const auto partly_written = [](const BufferSummary& output) {
        return output.store_line != 0 && output.untouched != 0;
    };
    if (has_fault(clues) || std::ranges::any_of(clues.summary.buffers, partly_written)) return std::nullopt;
    if (left.untouched * much < size && !(only_the_end && left.untouched > 1)) return std::nullopt;
    return Untouched{
        .note = {clues.launch_number(),
                 fmt::format("No thread reads {}. If all of it is input, check the index and the grid's size.",
                             untouched_text(buffer, left))}};
}

/// The bytes after the last whole element, where the kernel takes plain numbers for vectors.
std::optional<Untouched> unwritten_vector_tail(std::size_t number, const Clues& clues) {
    const Buffer& buffer = clues.job.buffers[number];
    const std::vector<Scalar>& fields = buffer.type.scalars;
    if (fields.size() < 2 || buffer.spare_bytes == 0 || buffer.spare_bytes % fields[0].bytes != 0 ||
        fields.size() * fields[0].bytes != buffer.type.bytes ||
        (buffer.touched && buffer.touched->has_any(buffer.bytes() - 1, 1)))
        return std::nullopt;
    const u64 left = buffer.spare_bytes / fields[0].bytes;
    const std::string what = fmt::format("No thread reaches the last {} of `{}`.", counted(left, "value"), buffer.name);
    const std::string cause = fmt::format(
        "The threads take the values as {0}, in groups of {1}, and {2} is not a multiple of {1}. The rest must be "
        "handled apart.",
        buffer.type.name, fields.size(), grouped(buffer.bytes() / fields[0].bytes));
    const std::string title = fmt::format("The end of `{}` is never written", buffer.name);
    return Untouched{unwritten_finding(number, clues, left, title, what, cause), {clues.launch_number(), what}};
}

}  // namespace

std::optional<Untouched> untouched_in(std::size_t number, const Job& job, const Record& record) {
    const auto last_that = [&](auto does) -> std::optional<Clues> {
        for (std::size_t launch = record.launches.size(); launch-- > 0;) {
            if (does(record.launches[launch].buffers.at(number))) return clues_of(job, record, launch);
        }
        return std::nullopt;
    };
    if (const auto writer =
            last_that([](const BufferSummary& use) { return use.written != 0 || use.store_line != 0; })) {
        const BufferSummary& left = writer->summary.buffers[number];
        // Atomics leave the bins and the counters that the data does not lead to.
        if (left.store_line == 0) return std::nullopt;
        return left.untouched != 0 ? unwritten_output(number, *writer, record) : unwritten_vector_tail(number, *writer);
    }
    const auto reader = last_that([](const BufferSummary& use) { return use.read != 0; });
    return reader && reader->summary.buffers[number].untouched != 0 ? unread_input(number, *reader) : std::nullopt;
}

}  // namespace gridlens::findings
