// What is wrong with a job, in a student's words, from its record alone.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

/// One for each kind, array and launch; by launch, errors first.
std::vector<Finding> findings_of(const Job& job, const Record& record);

/// `first` is the lowest untouched index, and `line` one on which `launch` stores to the buffer. It has no cause, and
/// no buffer's number.
Finding unwritten_finding(const Buffer& buffer, u64 untouched, u64 first, u32 line, std::size_t launch);

/// What CUDA prints on stderr for a failed assert(): a line for each thread. Empty for a trap.
std::string assertion_output(const Fault& fault, const LaunchShape& shape);

/// Something that is worth knowing about a launch, and is no fault: "Only one thread runs, so nothing is parallel."
struct Note {
    std::size_t launch = 0;
    std::string text;
};

std::vector<Note> notes_of(const Job& job, const Record& record);

/// "out-of-bounds", and back.
std::string_view name_of(FindingKind kind);
std::optional<FindingKind> finding_kind_named(std::string_view name);
/// "global", "writes", "write", "error": the report's words.
std::string_view name_of(MemorySpace space);
std::string_view name_of(ThreadState state);
std::string_view name_of(Operation operation);
std::string_view name_of(Severity severity);

/// Whether a failed assertion or no-progress ended it.
bool was_stopped(const LaunchSummary& launch);

/// False if a launch was refused or stopped. `unwritten` is then not judged: it would only echo that fault.
bool ran_to_the_end(const Record& record);

/// The names of the findings that were looked for.
std::vector<std::string> checks_of(const Record& record);

/// What was not looked for, as one short sentence, so that no findings never reads as no faults.
std::string not_checked(const Record& record);

}  // namespace gridlens::findings
