// The lines of explanation for a segment of one function that has no branch inside it.
#pragma once

#include <vector>

#include "gpu/explain/explain.h"
#include "gpu/source/outline.h"

namespace gridlens::explain {

/// Clauses that ran one after the other, and all that the trace knows about them.
struct Segment {
    std::vector<const source::Clause*>
        clauses;            ///< empty where the trace does not say which ran; only the last may be a Check
    source::Tokens tokens;  ///< of their group
    std::vector<VariableValue> before, after;
    std::vector<Access> accesses;
    std::vector<Shuffled> shuffles;
    std::optional<bool> condition;  ///< of that Check
};

/// A Check's line comes last. Changes that no clause accounts for, such as a macro's, are given as bare facts.
std::vector<Explanation> explain_segment(const Segment& segment, const source::Constants& constants,
                                         const LaunchShape& shape, u64 thread);

}  // namespace gridlens::explain
