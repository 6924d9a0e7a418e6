// The one table of the kinds of finding. kinds.cpp also has the words of each kind that needs only one function.
#pragma once

#include "gpu/findings/clues.h"
#include "gpu/findings/finding.h"

namespace gridlens::findings {

/// What a kind's findings point at, besides a thread and a line.
enum class PointsAt : u8 {
    Nothing,
    Array,     ///< an array, and an example index
    Elements,  ///< an array, an example index, and a number of elements
};

/// Where a kind is looked for.
enum class CheckedBy : u8 {
    AnyEngine,  ///< in a launch, by the GPU engine too
    Simulator,  ///< in a launch, by the simulator alone
    Program,    ///< in a whole program's calls
};

struct KindRow {
    FindingKind kind;
    std::string_view name;  ///< in reports, and for --allow
    PointsAt points_at;
    CheckedBy checked_by;
    /// Adds a title, a message and a cause to a finding that has its facts. A reference, so that no row can lack one.
    void (&describe)(Finding& finding, const Fault& fault, const Clues& clues);
};

/// Every kind, in the order in which reports list them.
std::span<const KindRow> all_kinds();
const KindRow& kind_of(FindingKind kind);

}  // namespace gridlens::findings
