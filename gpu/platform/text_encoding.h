// Text as editors save it.
#pragma once

#include <string>
#include <string_view>

namespace gridlens {

/// The bytes of the file `name` as UTF-8, with "\n" line ends and no byte-order mark. Throws BadInput if the encoding
/// is uncertain and the choice would change the code.
std::string decode_source(std::string_view bytes, std::string_view name);

/// Decodes text that is never compiled, such as a program's output, in its likeliest encoding. Never throws.
std::string decode_text(std::string_view bytes);

}  // namespace gridlens
