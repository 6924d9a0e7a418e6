// The errors in the text that nvcc gives for code that does not compile.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::editor {

struct Diagnostic {
    std::string file;  ///< a header; empty for the source itself
    u32 line = 0;      ///< in that file, from 1
    std::string text;
    u32 source_line = 0;  ///< the line of the source to mark: for a header, its #include; 0 if there is none
    bool operator==(const Diagnostic&) const = default;
};

/// `name` is what the messages call `source`. Messages that are not errors give no diagnostic.
std::vector<Diagnostic> diagnostics_of(std::string_view messages, std::string_view name, std::string_view source);

}  // namespace gridlens::editor
