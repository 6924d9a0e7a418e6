// Text as editors save it.
#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>

namespace gridlens {

/// UTF-8 with "\n" line ends and no byte-order mark, from UTF-8, UTF-16, or else Windows-1252.
std::string utf8_text(std::string bytes);

inline constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

constexpr bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }
bool is_utf8(std::string_view bytes);
bool is_utf16(std::string_view bytes);

/// The byte order of UTF-16 text: by its mark, or else by the zero bytes of the two ASCII characters that it starts
/// with. None for other text.
std::optional<std::endian> utf16_order(std::string_view bytes);

/// The characters of UTF-8 text. A byte that is not part of one gives U+FFFD.
std::u32string decode_utf8(std::string_view text);

std::string encode_utf8(char32_t character);

}  // namespace gridlens
