// The verdict on the part of an array that no thread reaches. This is the one place that decides it.
#pragma once

#include "gpu/findings/finding.h"

namespace gridlens::findings {

/// What is said about the untouched elements of one array.
struct Untouched {
    std::optional<Finding> finding;  ///< `unwritten`, where there is evidence of a slip
    Note note;                       ///< what to say where there is no finding
    bool size_told = false;          ///< the kernel is told the array's whole size
};

/// An output is judged by the last launch that stores to it, and an input by the last launch that reads it. There is
/// nothing if the launches leave nothing worth a word. The simulator made the record, and ran to the end.
std::optional<Untouched> untouched_in(std::size_t buffer, const Job& job, const Record& record);

}  // namespace gridlens::findings
