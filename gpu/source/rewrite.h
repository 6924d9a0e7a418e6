// Changes to a source's text that respect its comments and strings.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "gpu/source/tokens.h"

namespace gridlens::source {

/// The code with some of its names replaced.
std::string renamed(std::string_view code, const std::map<std::string, std::string>& names);

/// The code with the curly quotes, dashes and special spaces of a slide as ASCII, outside its comments and strings.
std::string plain_punctuation(std::string_view code);

/// The code with spaces in place of these tokens of it. Every line keeps its number.
std::string blanked(std::string_view code, Tokens tokens);

/// The first line of a notebook's cell, such as `%%writefile add.cu`, if the code tokens start with one.
Tokens cell_magic_in(Tokens tokens);

}  // namespace gridlens::source
