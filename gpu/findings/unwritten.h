// Judges the elements of an array that no thread reaches.
#pragma once

#include "gpu/findings/finding.h"

namespace gridlens::findings {

/// `first` is the lowest untouched index, and `line` one on which `launch` stores to the buffer. It has no cause, and
/// no buffer's number.
Finding unwritten_finding(const Buffer& buffer, u64 untouched, u64 first, u32 line, std::size_t launch);

std::optional<Finding> unwritten_in(std::size_t number, const Job& job, const Record& record);

}  // namespace gridlens::findings
