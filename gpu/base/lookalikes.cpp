#include "gpu/base/lookalikes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "gpu/base/utf8.h"

namespace gridlens {
namespace {

constexpr char32_t em_dash = 0x2014;

struct Lookalike {
    std::u32string_view characters;
    std::string_view name;
    std::string ascii;
};

std::optional<Lookalike> lookalike(char32_t character) {
    if (character < 0x80 && character != '\v') return std::nullopt;
    if (character >= 0xFF01 && character <= 0xFF5E)
        return Lookalike{{}, "a full-width character", {static_cast<char>(character - 0xFF01 + '!')}};
    static const auto all = std::to_array<Lookalike>({
        {U"\u201C\u201D\u201E\u2033", "a curly quote", "\""},
        {U"\u2018\u2019\u201A\u2032", "a curly quote", "'"},
        {U"\u2010\u2011\u2012", "a typographic hyphen", "-"},
        {U"\u2013", "an en dash", "-"},
        {U"\u2014", "an em dash", "- or --"},
        {U"\u2212", "a minus sign", "-"},
        {U"\u00A0\u202F", "a no-break space", " "},
        {U"\v\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u205F\u3000", "a special space", " "},
        {U"\u200B\u2060\uFEFF", "a zero-width space", ""},
        {U"\u00AD\u200C\u200D\u200E\u200F\u202A\u202C", "an invisible character", ""},
        {U"\u00D7\u2217", "a multiplication sign", "*"},
        {U"\u00F7\u2044\u2215", "a division sign", "/"},
        {U"\u2026", "an ellipsis", "..."},
        {U"\u2264", "a less-or-equal sign", "<="},
        {U"\u2265", "a greater-or-equal sign", ">="},
        {U"\u2260", "a not-equal sign", "!="},
        {U"\u00AB\u226A", "a double angle", "<<"},
        {U"\u00BB\u226B", "a double angle", ">>"},
        {U"\u2192", "an arrow", "->"},
        {U"\u02C6", "a circumflex accent", "^"},
        {U"\u02DC\u223C", "a typographic tilde", "~"},
        {U"\uFB00", "a ligature", "ff"},
        {U"\uFB01", "a ligature", "fi"},
        {U"\uFB02", "a ligature", "fl"},
        {U"\uFB03", "a ligature", "ffi"},
        {U"\uFB04", "a ligature", "ffl"},
    });
    const auto found = std::ranges::find_if(
        all, [character](const Lookalike& any) { return any.characters.find(character) != std::u32string_view::npos; });
    return found == all.end() ? std::nullopt : std::optional(*found);
}

std::string ascii_for(char32_t character) {
    const auto found = character == em_dash ? std::nullopt : lookalike(character);
    return found ? found->ascii : encode_utf8(character);
}

}  // namespace

std::string plain_characters(std::string_view text) {
    std::string plain;
    for (const char32_t character : decode_utf8(text)) plain += ascii_for(character);
    return plain;
}

std::string lookalike_in(std::string_view text) {
    for (const char32_t character : decode_utf8(text)) {
        const auto found = lookalike(character);
        if (!found) continue;
        const std::string meant = found->ascii == " " ? "a space" : found->ascii;
        return fmt::format("{} (U+{:04X}){}", found->name, static_cast<unsigned>(character),
                           meant.empty() ? ", which cannot be seen" : " in place of " + meant);
    }
    return {};
}

}  // namespace gridlens
