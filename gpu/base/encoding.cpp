#include "gpu/base/encoding.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace gridlens {
namespace {

constexpr char32_t replacement = 0xFFFD;

/// The character at `at`, which moves past it; or none, and `at` moves by one byte.
std::optional<char32_t> next_character(std::string_view text, std::size_t& at) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    if (lead < 0x80) return lead;
    const int length = std::countl_one(lead);
    if (length < 2 || length > 4 || at + length - 1 > text.size()) return std::nullopt;
    char32_t character = lead & (0x7FU >> length);
    for (int i = 0; i < length - 1; ++i) {
        const auto byte = static_cast<unsigned char>(text[at + i]);
        if ((byte & 0xC0U) != 0x80) return std::nullopt;
        character = character << 6 | (byte & 0x3FU);
    }
    const bool surrogate = character >= 0xD800 && character < 0xE000;
    if (surrogate || character > 0x10FFFF || std::ssize(encode_utf8(character)) != length) return std::nullopt;
    at += length - 1;
    return character;
}

/// Windows-1252 is Latin-1 with quotes, dashes and the like in place of 32 control characters.
char32_t from_windows_1252(unsigned char byte) {
    constexpr std::u32string_view extras =
        U"\u20AC\x81\u201A\u0192\u201E\u2026\u2020\u2021\u02C6\u2030\u0160\u2039\u0152\x8D\u017D\x8F"
        U"\x90\u2018\u2019\u201C\u201D\u2022\u2013\u2014\u02DC\u2122\u0161\u203A\u0153\x9D\u017E\u0178";
    return byte >= 0x80 && byte < 0xA0 ? extras[byte - 0x80U] : byte;
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
    const auto unit = [&](std::size_t at) -> char32_t {
        const auto first = static_cast<unsigned char>(bytes[at]), second = static_cast<unsigned char>(bytes[at + 1]);
        return big_endian ? first << 8 | second : second << 8 | first;
    };
    std::string text;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        char32_t character = unit(at);
        if (character >> 10 == 0x36 && at + 3 < bytes.size() && unit(at + 2) >> 10 == 0x37) {
            at += 2;
            character = 0x10000 + ((character & 0x3FF) << 10 | (unit(at) & 0x3FF));
        }
        text += encode_utf8(character >> 11 == 0x1B ? replacement : character);
    }
    return text;
}

}  // namespace

std::optional<std::endian> utf16_order(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE")) return std::endian::little;
    if (bytes.starts_with("\xFE\xFF")) return std::endian::big;
    // A scene may start with a comment in any script, so `#` is enough.
    const auto is_letter = [&](std::size_t low) {
        return bytes[low ^ 1] == '\0' && bytes[low] >= '\t' && is_ascii(bytes[low]);
    };
    if (bytes.size() < 4 || bytes.size() % 2 != 0) return std::nullopt;
    if (is_letter(0) && (is_letter(2) || bytes[0] == '#')) return std::endian::little;
    if (is_letter(1) && (is_letter(3) || bytes[1] == '#')) return std::endian::big;
    return std::nullopt;
}

bool is_utf16(std::string_view bytes) { return utf16_order(bytes).has_value(); }

std::string utf8_text(std::string bytes) {
    if (const auto order = utf16_order(bytes)) bytes = from_utf16(bytes, order == std::endian::big);
    if (std::ranges::all_of(bytes, [](char byte) { return is_ascii(byte) && byte != '\r'; })) return bytes;
    std::string text;
    for (std::size_t at = bytes.starts_with(utf8_mark) ? utf8_mark.size() : 0; at < bytes.size();) {
        const auto byte = static_cast<unsigned char>(bytes[at]);
        const char32_t character = next_character(bytes, at).value_or(from_windows_1252(byte));
        if (character != '\r') text += encode_utf8(character);
        if (character == '\r' && (at == bytes.size() || bytes[at] != '\n')) text += '\n';
    }
    return text;
}

}  // namespace gridlens
