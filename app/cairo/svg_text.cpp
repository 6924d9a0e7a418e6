#include "app/cairo/svg_text.h"

#include <fmt/format.h>

#include "app/cairo/fonts.h"
#include "gpu/base/utf8.h"

namespace gridlens::cairo {
namespace {

using picture::Font;
using picture::Text;

/// The characters that are painted, so one that no font has is spelled out here too.
std::string xml_text(const Text& text) {
    std::string result;
    for (const resources::Glyph& glyph : glyphs_of(text.text, text.font)) {
        const char32_t character = glyph.character;
        const bool allowed = character >= U' ' && character != 0xFFFE && character != 0xFFFF;
        result += character == U'&'   ? "&amp;"
                  : character == U'<' ? "&lt;"
                  : character == U'>' ? "&gt;"
                                      : encode_utf8(allowed ? character : U' ');
    }
    return result;
}

std::string font_attributes(const Text& text) {
    const bool code = text.font == Font::Code || text.font == Font::CodeBold;
    const bool bold = text.font == Font::TextBold || text.font == Font::CodeBold;
    const picture::Colour colour = text.colour;
    return fmt::format(R"(font-family="{}" font-weight="{}" fill="#{:02x}{:02x}{:02x}"{})",
                       code ? "'Source Code Pro', Consolas, monospace" : "Inter, Arial, sans-serif",
                       bold ? "bold" : "normal", colour.r, colour.g, colour.b,
                       colour.a == 255 ? "" : fmt::format(R"( fill-opacity="{:.2f}")", colour.a / 255.0));
}

/// The blanks that end one run and start the next, if both belong to one line of text.
std::optional<std::pair<std::size_t, std::size_t>> blanks_between(const Text& first, const Text& second) {
    constexpr std::size_t most_blanks = 2;
    if (first.at.y != second.at.y || first.size != second.size) return std::nullopt;
    const float gap = (second.at.x - first.at.x) / first.size - text_width(first.text, first.font);
    for (std::size_t before = 0; before <= most_blanks; ++before) {
        for (std::size_t after = 0; before + after <= most_blanks; ++after) {
            const float width =
                text_width(std::string(before, ' '), first.font) + text_width(std::string(after, ' '), second.font);
            if (std::abs(gap - width) < 0.0005F) return std::pair(before, after);
        }
    }
    return std::nullopt;
}

std::string text_element(std::span<const Text> line) {
    std::string element =
        fmt::format(R"(<text x="{:.2f}" y="{:.2f}" font-size="{:g}" xml:space="preserve" {}>{})", line[0].at.x,
                    line[0].at.y, line[0].size, font_attributes(line[0]), xml_text(line[0]));
    for (const Text& run : line.subspan(1))
        element += fmt::format("<tspan {}>{}</tspan>", font_attributes(run), xml_text(run));
    return element + "</text>\n";
}

}  // namespace

std::string svg_text_group(const figure::PaintList& list) {
    std::string group = "<g id=\"text\">\n";
    std::vector<Text> line;
    const auto end_line = [&] {
        if (!line.empty()) group += text_element(std::exchange(line, {}));
    };
    const Text* last = nullptr;
    for (int clips = 0; const figure::PaintItem& item : list) {
        if (const auto* text = std::get_if<Text>(&item)) {
            const auto blanks = line.empty() ? std::nullopt : blanks_between(*last, *text);
            blanks ? void(line.back().text.append(blanks->first, ' ')) : end_line();
            line.push_back(*text);
            if (blanks) line.back().text.insert(0, blanks->second, ' ');
            last = text;
        } else if (const auto* clip = std::get_if<picture::Clip>(&item)) {
            end_line();
            const picture::Rect rect = clip->rect;
            group += fmt::format(
                R"svg(<clipPath id="text-clip-{0}"><rect x="{1}" y="{2}" width="{3}" height="{4}"/>)svg"
                R"svg(</clipPath><g clip-path="url(#text-clip-{0})">{5})svg",
                clips++, rect.left, rect.top, std::max(rect.width(), 0.0F), std::max(rect.height(), 0.0F), '\n');
        } else if (std::holds_alternative<picture::Unclip>(item)) {
            end_line();
            group += "</g>\n";
        }
    }
    end_line();
    return group + "</g>\n";
}

}  // namespace gridlens::cairo
