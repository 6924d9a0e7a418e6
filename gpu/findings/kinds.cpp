#include "gpu/findings/kinds.h"

#include <algorithm>
#include <array>

#include "gpu/findings/launch_words.h"
#include "gpu/findings/local_words.h"
#include "gpu/findings/progress_words.h"
#include "gpu/findings/race_words.h"
#include "gpu/findings/unset_words.h"

namespace gridlens::findings {
namespace {

constexpr auto kinds = std::to_array<Kind>({
    {FindingKind::InvalidLaunch, "invalid-launch", Subject::Nothing, Scope::AnyEngine, nullptr},
    {FindingKind::OutOfBounds, "out-of-bounds", Subject::Elements, Scope::AnyEngine, word_out_of_bounds},
    {FindingKind::Unwritten, "unwritten", Subject::Elements, Scope::Simulator, nullptr},
    {FindingKind::WriteRace, "write-race", Subject::Elements, Scope::Simulator, word_write_race},
    {FindingKind::ReadWriteRace, "read-write-race", Subject::Elements, Scope::Simulator, word_read_race},
    {FindingKind::BarrierDivergence, "barrier-divergence", Subject::Nothing, Scope::Simulator, word_divergence},
    {FindingKind::UninitializedRead, "uninitialized-read", Subject::Elements, Scope::Simulator, word_unset_read},
    {FindingKind::ApiError, "api-error", Subject::Nothing, Scope::Program, nullptr},
    {FindingKind::StreamRace, "stream-race", Subject::Array, Scope::Program, nullptr},
    {FindingKind::Misaligned, "misaligned", Subject::Array, Scope::AnyEngine, word_misaligned},
    {FindingKind::Assertion, "assertion", Subject::Nothing, Scope::AnyEngine, word_assertion},
    {FindingKind::DivisionByZero, "division-by-zero", Subject::Nothing, Scope::AnyEngine, word_division},
    {FindingKind::NoProgress, "no-progress", Subject::Nothing, Scope::Simulator, word_no_progress},
    {FindingKind::StackOverflow, "stack-overflow", Subject::Nothing, Scope::Simulator, word_stack_overflow},
    {FindingKind::InvalidAtomic, "invalid-atomic", Subject::Array, Scope::Simulator, word_invalid_atomic},
    {FindingKind::SharedOverlap, "shared-overlap", Subject::Elements, Scope::Simulator, word_shared_overlap},
    {FindingKind::InvalidPrintf, "invalid-printf", Subject::Nothing, Scope::Simulator, word_invalid_printf},
});

}  // namespace

std::span<const Kind> all_kinds() { return kinds; }

const Kind& kind_of(FindingKind kind) { return *std::ranges::find(kinds, kind, &Kind::kind); }

std::string_view name_of(FindingKind kind) {
    const auto* const found = std::ranges::find(kinds, kind, &Kind::kind);
    return found == kinds.end() ? "" : found->name;
}

std::optional<FindingKind> finding_kind_named(std::string_view name) {
    const auto* const found = std::ranges::find(kinds, name, &Kind::name);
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
