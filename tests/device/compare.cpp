#include "tests/device/compare.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "gpu/sim/simulator.h"

namespace gridlens::test {
namespace {

std::string text_of(const Fault& fault) {
    return fmt::format(
        "fault {} in space {}, buffer {} '{}'[{}]: {} elements, differ {}, '{}', index {}, threads {} and {}, "
        "operation {}, line {}\n",
        static_cast<int>(fault.kind), static_cast<int>(fault.space), fault.buffer.value_or(99), fault.array,
        fault.array_elements, fault.elements, fault.values_differ, fault.detail, fault.index, fault.thread,
        fault.other_thread.value_or(0), static_cast<int>(fault.operation), fault.line);
}

std::string text_of(const LaunchSummary& launch) {
    const ThreadCounts& threads = launch.threads;
    std::string text =
        fmt::format("threads {} {} {} {}, warps {} {} {}, independent {}, disjoint {}\nlines", threads.launched,
                    threads.masked, threads.out_of_bounds, threads.not_run, threads.warps, threads.partly_masked_warps,
                    threads.fully_masked_warps, launch.blocks_independent, launch.blocks_disjoint);
    for (const auto& [line, count] : launch.line_threads) text += fmt::format(" {}:{}", line, count);
    for (const BufferSummary& buffer : launch.buffers) {
        text += fmt::format("\nwritten {}, read {}, several {}, untouched {} from {}, line {}, outside {}",
                            buffer.written, buffer.read, buffer.several_writers, buffer.untouched,
                            buffer.first_untouched, buffer.store_line, buffer.outside.size());
    }
    text += "\n";
    for (const Fault& fault : launch.faults) text += text_of(fault);
    return text;
}

/// Whether only the simulator looks for such a fault.
bool needs_simulator(const Fault& fault) {
    using enum FindingKind;
    if (fault.kind == WriteRace) return fault.space == MemorySpace::Shared;
    if (fault.kind == OutOfBounds) return false;
    if (fault.kind == Misaligned) return !fault.detail.empty();
    return fault.kind != Assertion && fault.kind != DivisionByZero && fault.kind != NoProgress;
}

/// Without what the GPU engine does not promise: SM ids, evidence, and the faults that need the simulator.
LaunchSummary comparable(LaunchSummary launch) {
    for (BufferSummary& buffer : launch.buffers) {
        for (OutsideCell& outside : buffer.outside) outside.cell.sm = 0;
    }
    std::erase_if(launch.faults, needs_simulator);
    for (Fault& fault : launch.faults) {
        fault.evidence = {};
        // The GPU engine checks only the stack's bounds, and so does not know a local array.
        if (fault.space != MemorySpace::Local) continue;
        fault.array.clear();
        fault.array_elements = 0;
    }
    launch.blocks_with_unset.clear();
    launch.lost_values.reset();
    return launch;
}

bool same_value(const std::byte* got, const std::byte* wanted, u32 bytes, Values values) {
    if (values != Values::Close) return values == Values::Any || std::memcmp(got, wanted, bytes) == 0;
    float a = 0, b = 0;
    std::memcpy(&a, got, sizeof a);
    std::memcpy(&b, wanted, sizeof b);
    return std::abs(a - b) <= 1e-6F * std::abs(b);
}

std::string buffer_difference(const Job& job, std::size_t buffer, const Cells& cells, const Cells& expected,
                              const std::vector<ThreadCell>& threads, Values values) {
    const ValueType& type = job.buffers[buffer].type;
    const auto got = cells.elements.at(buffer)->cells<ElementCell>();
    const auto wanted = expected.elements[buffer]->cells<ElementCell>();
    const auto got_bytes = cells.values.at(buffer)->cells<std::byte>();
    const auto wanted_bytes = expected.values[buffer]->cells<std::byte>();
    if (got.size() != wanted.size() || got_bytes.size() != wanted_bytes.size()) return "its size differs";
    for (std::size_t index = 0; index < got.size(); ++index) {
        const ElementCell &a = got[index], &b = wanted[index];
        constexpr u32 promised = ~(ElementCell::read_raced | ElementCell::read_unset);
        if (a.writer != b.writer || a.reader != b.reader || a.flags != (b.flags & promised)) {
            return fmt::format("cell {} is {} {} {:#x}, not {} {} {:#x}", index, a.writer, a.reader, a.flags, b.writer,
                               b.reader, b.flags);
        }
        if (a.sm != (a.touched() ? threads[a.owner()].sm : 0)) return fmt::format("cell {} has the wrong SM", index);
        const std::byte *mine = &got_bytes[index * type.bytes], *theirs = &wanted_bytes[index * type.bytes];
        if ((a.flags & ElementCell::raced) != 0 || same_value(mine, theirs, type.bytes, values)) continue;
        return fmt::format("value {} is {}, not {}", index, value_text(type, {mine, type.bytes}),
                           value_text(type, {theirs, type.bytes}));
    }
    return {};
}

}  // namespace

std::string difference(const Job& job, const Record& record, const Record& expected, Values values) {
    if (record.launches.size() != expected.launches.size()) return "the number of launches differs";
    for (std::size_t launch = 0; launch < record.launches.size(); ++launch) {
        if (comparable(record.launches[launch]) == comparable(expected.launches[launch])) continue;
        return fmt::format("launch {} has\n{}and not\n{}", launch, text_of(record.launches[launch]),
                           text_of(expected.launches[launch]));
    }
    const auto threads = record.cells.threads->cells<ThreadCell>();
    const auto wanted = expected.cells.threads->cells<ThreadCell>();
    if (threads.size() != wanted.size()) return "the number of thread cells differs";
    for (std::size_t rank = 0; rank < threads.size(); ++rank) {
        const ThreadCell &a = threads[rank], &b = wanted[rank];
        if (a == ThreadCell{b.block, b.thread, b.element, b.buffer, a.sm}) continue;
        return fmt::format("thread {} is {} {:#x} {} {}, not {} {:#x} {} {}", rank, a.block, a.thread, a.element,
                           a.buffer, b.block, b.thread, b.element, b.buffer);
    }
    for (std::size_t buffer = 0; buffer < job.buffers.size(); ++buffer) {
        const std::string found = buffer_difference(job, buffer, record.cells, expected.cells, threads, values);
        if (!found.empty()) return fmt::format("in {}, {}", job.buffers[buffer].name, found);
    }
    return {};
}

std::string difference_from_simulator(const Job& job, const Record& record, Values values) {
    Control control;
    return difference(job, record, sim::run(job, control), values);
}

}  // namespace gridlens::test
