// Reads the messages of a build that failed, and tells what Gridlens lacks apart from what is wrong with the program.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace gridlens::capture {

/// The header that the compiler could not find, if it belongs to a library that Gridlens lacks.
std::optional<std::string> absent_library_header(std::string_view messages);

/// Throws Unsupported if the program uses something that Gridlens lacks, and BadInput if it has no main().
/// `emptied` are the absent headers that the build has replaced by empty ones.
void refuse_what_is_lacking(std::string_view file, std::string_view messages, std::span<const std::string> emptied);

}  // namespace gridlens::capture
