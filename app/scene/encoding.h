// Text as editors save it.
#pragma once

#include <string>
#include <string_view>

namespace gridlens::scene {

/// UTF-8 with "\n" line ends and no byte-order mark, from UTF-8, UTF-16 with a mark, or else Windows-1252.
std::string utf8_text(std::string bytes);

/// The characters of UTF-8 text. A byte that is not part of one gives U+FFFD.
std::u32string decode_utf8(std::string_view text);

std::string encode_utf8(char32_t character);

}  // namespace gridlens::scene
