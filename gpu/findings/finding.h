// One thing that is wrong with a run: its facts, and then its words.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gpu/record/record.h"

namespace gridlens::findings {

enum class Severity : u8 { Warning, Error };

struct Finding {
    FindingKind kind = FindingKind::OutOfBounds;
    Severity severity = Severity::Error;
    std::size_t launch = 0;
    std::optional<MemorySpace> space;
    std::string array;  ///< empty if it concerns none
    u64 elements = 0;
    u32 line = 0;         ///< 0 if it has none
    std::string title;    ///< a few words, for a heading: "72 elements of c are never written"
    std::string message;  ///< whole sentences that stand alone: what happened, an example, and what a real GPU does

    std::string cause;  ///< the likely cause, where the evidence shows one; `message` ends with it

    // Where to look.
    std::optional<std::size_t> buffer;
    std::optional<i64> index;
    std::optional<u64> thread;        ///< a launch rank; in a read-write race, the reader's
    std::optional<u64> other_thread;  ///< the second of a race, or one that misses the barrier
    u32 other_line = 0;               ///< where that thread is; 0 if it is not known
};

/// Replaces the finding's cause, if it has one, so that the message ends with the new cause. That may be empty.
inline void set_cause(Finding& finding, std::string cause) {
    std::string& message = finding.message;
    message.resize(message.size() - finding.cause.size());
    if (message.ends_with(' ')) message.pop_back();
    if (!cause.empty()) message += ' ' + cause;
    finding.cause = std::move(cause);
}

/// Something that is worth knowing about a launch, and is no fault: "Only one thread runs, so nothing is parallel."
struct Note {
    std::size_t launch = 0;
    std::string text;
};

/// In place of a launch's number, in a finding or a note about a whole program's host code.
inline constexpr std::size_t host_code = ~std::size_t{0};

/// "out-of-bounds", and back.
std::string_view name_of(FindingKind kind);
std::optional<FindingKind> finding_kind_named(std::string_view name);
/// "global", "writes", "write", "error": the report's words.
std::string_view name_of(MemorySpace space);
std::string_view name_of(ThreadState state);
std::string_view name_of(Operation operation);
std::string_view name_of(Severity severity);

}  // namespace gridlens::findings
