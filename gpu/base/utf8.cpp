#include "gpu/base/utf8.h"

#include <unicode/utf8.h>  // only its macros, which need no library

#include <array>

namespace gridlens {
namespace {

/// The character at `at`, which moves past it. Negative for bytes that are not a character.
UChar32 take_character(std::string_view text, std::size_t& at) {
    UChar32 character = 0;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
    U8_NEXT(text, at, text.size(), character);  // NOLINT(bugprone-inc-dec-in-conditions): inside ICU's macro
#pragma GCC diagnostic pop
    return character;
}

}  // namespace

bool is_utf8(std::string_view bytes) {
    for (std::size_t at = 0; at < bytes.size();) {
        if (take_character(bytes, at) < 0) return false;
    }
    return true;
}

std::u32string decode_utf8(std::string_view text) {
    std::u32string characters;
    for (std::size_t at = 0; at < text.size();) {
        const UChar32 character = take_character(text, at);
        characters += character < 0 ? U'\uFFFD' : static_cast<char32_t>(character);
    }
    return characters;
}

std::string encode_utf8(char32_t character) {
    std::array<unsigned char, U8_MAX_LENGTH> bytes{};
    std::size_t length = 0;
    U8_APPEND_UNSAFE(bytes, length, character);
    return {bytes.begin(), bytes.begin() + length};
}

std::string encode_utf8(std::u32string_view characters) {
    std::string text;
    for (const char32_t character : characters) text += encode_utf8(character);
    return text;
}

bool is_inside_character(std::string_view text, std::size_t at) { return at < text.size() && U8_IS_TRAIL(text[at]); }

std::size_t character_end(std::string_view text, std::size_t at) {
    if (at < text.size()) take_character(text, at);
    return at;
}

std::string normalized_text(std::string_view text) {
    if (text.starts_with(utf8_mark)) text.remove_prefix(utf8_mark.size());
    std::string normal = is_utf8(text) ? std::string(text) : encode_utf8(decode_utf8(text));
    for (std::size_t at = normal.find('\r'); at != std::string::npos; at = normal.find('\r', at + 1)) {
        if (normal[at + 1] != '\n') normal[at] = '\n';
    }
    std::erase(normal, '\r');
    return normal;
}

}  // namespace gridlens
