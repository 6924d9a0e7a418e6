// UTF-8, the only encoding that the core handles. Files are decoded by gpu/platform/text_encoding.h.
#pragma once

#include <string>
#include <string_view>

namespace gridlens {

inline constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

constexpr bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }
bool is_utf8(std::string_view bytes);

/// The characters of `text`. Bytes that are not part of a character give U+FFFD.
std::u32string decode_utf8(std::string_view text);

std::string encode_utf8(char32_t character);
std::string encode_utf8(std::u32string_view characters);

/// Whether byte `at` is part of a character that starts before it. False at the end of the text.
bool is_inside_character(std::string_view text, std::size_t at);

/// Where the character ends that starts at byte `at`.
std::size_t character_end(std::string_view text, std::size_t at);

/// `text` with "\n" line ends, no byte-order mark, and U+FFFD for bytes that are not UTF-8. This is the form in which
/// the core takes text, such as a file's name or what was pasted.
std::string normalized_text(std::string_view text);

}  // namespace gridlens
