// The phrases that the words of many kinds of finding share.
#pragma once

#include "gpu/findings/finding.h"

namespace gridlens::findings {

/// "1 element of c is", "72 elements of c are".
std::string elements_are(u64 count, const std::string& array);
/// " on line 12"; empty for line 0.
std::string on_line(u32 line);
std::string_view verb_of(Operation operation);
/// "Thread 5 of block 1", or with a small letter.
std::string thread_name(u64 thread, const LaunchShape& shape, bool opens_sentence = true);
/// "`c`", or "shared memory" where the array has no name. Of two parameters that alias, it is the one on the fault's
/// line.
std::string array_of(const Fault& fault);
/// "c[12]".
std::string element_of(const Fault& fault);
/// A sentence with a blank before it, if a race's two lines reach the element through different parameters; else empty.
std::string alias_sentence(const Fault& fault);

/// What CUDA prints on stderr for a failed assert(): a line for each thread. Empty for a trap.
std::string assertion_output(const Fault& fault, const LaunchShape& shape);

}  // namespace gridlens::findings
