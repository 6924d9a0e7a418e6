// The report's words, and the list of what was checked.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpu/findings/findings.h"

namespace gridlens::findings {
namespace {

constexpr std::array<std::pair<FindingKind, std::string_view>, 12> kinds = {{
    {FindingKind::InvalidLaunch, "invalid-launch"},
    {FindingKind::OutOfBounds, "out-of-bounds"},
    {FindingKind::Unwritten, "unwritten"},
    {FindingKind::WriteRace, "write-race"},
    {FindingKind::ReadWriteRace, "read-write-race"},
    {FindingKind::BarrierDivergence, "barrier-divergence"},
    {FindingKind::UninitializedRead, "uninitialized-read"},
    {FindingKind::ApiError, "api-error"},
    {FindingKind::Misaligned, "misaligned"},
    {FindingKind::Assertion, "assertion"},
    {FindingKind::DivisionByZero, "division-by-zero"},
    {FindingKind::NoProgress, "no-progress"},
}};

}  // namespace

std::string_view name_of(FindingKind kind) {
    for (const auto& [each, name] : kinds) {
        if (each == kind) return name;
    }
    return {};
}

std::optional<FindingKind> finding_kind_named(std::string_view name) {
    for (const auto& [kind, each] : kinds) {
        if (each == name) return kind;
    }
    return std::nullopt;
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

bool was_stopped(const LaunchSummary& launch) {
    return launch.threads.not_run != 0 || std::ranges::any_of(launch.faults, [](const Fault& fault) {
               return fault.kind == FindingKind::NoProgress || fault.kind == FindingKind::Assertion;
           });
}

bool ran_to_the_end(const Record& record) {
    return std::ranges::none_of(record.launches,
                                [](const LaunchSummary& launch) { return launch.refusal || was_stopped(launch); });
}

std::vector<std::string> checks_of(const Record& record) {
    std::vector<std::string> names;
    for (const auto& [kind, name] : kinds) {
        if (kind == FindingKind::ApiError || (!record.all_checked && needs_simulator({.kind = kind}))) continue;
        if (kind != FindingKind::Unwritten || ran_to_the_end(record)) names.emplace_back(name);
    }
    return names;
}

std::string not_checked(const Record& record) {
    std::string text;
    if (!ran_to_the_end(record)) text += "unwritten elements, ";
    if (!record.all_checked) text += "races in shared memory, read-write races, barriers, uninitialized reads, ";
    if (text.empty()) return "Not checked: whether the values are right.";
    return fmt::format("Not checked: {} and whether the values are right.", text.substr(0, text.size() - 2));
}

}  // namespace gridlens::findings
