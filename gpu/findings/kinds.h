// The one table of the kinds of finding.
#pragma once

#include "gpu/findings/clues.h"
#include "gpu/findings/finding.h"

namespace gridlens::findings {

/// What a kind's findings point at, besides a thread and a line.
enum class Subject : u8 {
    Nothing,
    Array,     ///< an array, and an example index
    Elements,  ///< an array, an example index, and a number of elements
};

/// Where a kind is looked for.
enum class Scope : u8 {
    AnyEngine,  ///< in a launch, by the GPU engine too
    Simulator,  ///< in a launch, by the simulator alone
    Program,    ///< in a whole program's calls
};

struct Kind {
    FindingKind kind;
    std::string_view name;  ///< in reports, and for --allow
    Subject subject;
    Scope scope;
    /// Gives a finding that has its facts a title, a message and a cause. Null for a kind that no engine reports.
    void (*word)(Finding& finding, const Fault& fault, const Clues& clues);
};

/// In the order in which reports list them.
std::span<const Kind> all_kinds();
const Kind& kind_of(FindingKind kind);

}  // namespace gridlens::findings
