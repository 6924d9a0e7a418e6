// Changes to a source's text that respect its comments and strings.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace gridlens::source {

/// The code with some of its names replaced.
std::string renamed(std::string_view code, const std::map<std::string, std::string>& names);

/// The code with the curly quotes, dashes and special spaces of a slide as ASCII, outside its comments and strings.
std::string plain_punctuation(std::string_view code);

}  // namespace gridlens::source
