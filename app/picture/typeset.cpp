#include "app/picture/typeset.h"

#include <algorithm>

#include "gpu/base/utf8.h"
#include "gpu/source/tokens.h"

namespace gridlens::picture {
namespace {

/// How many bytes of whole characters fit.
std::size_t fitting(const Style& style, std::string_view text, Font font, float size, float width) {
    std::size_t at = 0;
    while (at < text.size()) {
        const std::size_t end = character_end(text, at);
        width -= style.width(text.substr(at, end - at), font, size);
        if (width < 0) break;
        at = end;
    }
    return at;
}

/// The width of the rest of a word that goes on into the runs after `run`.
float word_tail(const Style& style, const std::vector<Run>& runs, const Run& run, float size) {
    float width = 0;
    for (const Run* next = &run + 1; next != runs.data() + runs.size(); ++next) {
        const std::size_t end = next->text.find_first_of(" \n");
        width += style.width(std::string_view(next->text).substr(0, end), next->font, size);
        if (end != std::string::npos) break;
    }
    return width;
}

/// The length of the name that `text` starts with, with its fields, subscripts and empty brackets.
std::size_t name_length(std::string_view text) {
    const auto in_name = [text](std::size_t at) {
        return at < text.size() && is_ascii(text[at]) && source::is_name_character(text[at]);
    };
    std::size_t end = 0;
    while (true) {
        if (in_name(end) || (end != 0 && text.substr(end).starts_with('.') && in_name(end + 1))) {
            ++end;
        } else if (end != 0 && text.substr(end).starts_with("()")) {
            return end + 2;
        } else if (end != 0 && text.substr(end).starts_with('[') && text.find(']', end) != std::string_view::npos) {
            end = text.find(']', end) + 1;
        } else {
            return end;
        }
    }
}

bool is_spelt_as_code(std::string_view name) {
    const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
    if (name[0] >= '0' && name[0] <= '9') return false;
    return name.find_first_of("_[(.") != std::string_view::npos ||
           (!is_upper(name[0]) && std::ranges::any_of(name, is_upper));
}

}  // namespace

std::vector<Run> with_code(const Run& run) {
    const Font code = run.font == Font::TextBold ? Font::CodeBold : Font::Code;
    std::vector<Run> runs;
    for (std::string_view rest = run.text; !rest.empty();) {
        const std::size_t close = rest[0] == '`' ? rest.find('`', 1) : std::string_view::npos;
        const bool quoted = close != std::string_view::npos;
        const std::string_view part = rest.substr(0, quoted ? close + 1 : std::max<std::size_t>(name_length(rest), 1));
        const bool is_code = quoted || (part.size() > 1 && is_spelt_as_code(part));
        const Font font = is_code ? code : run.font;
        if (runs.empty() || runs.back().font != font) runs.push_back({"", font, run.colour});
        runs.back().text += quoted ? part.substr(1, close - 1) : part;
        rest.remove_prefix(part.size());
    }
    return runs;
}

std::string without_backticks(std::string text) {
    std::erase(text, '`');
    return text;
}

float put(Drawing& drawing, const Style& style, const Run& run, float size, Point at, Align align) {
    const float width = style.width(run.text, run.font, size);
    const float left = at.x - (align == Align::Left ? 0 : align == Align::Centre ? width / 2 : width);
    if (!run.text.empty())
        drawing.emplace_back(Text{run.text, {left, at.y + size * 0.35F}, run.font, size, run.colour});
    return width;
}

std::string shortened(const Style& style, const Run& run, float size, float width) {
    if (style.width(run.text, run.font, size) <= width + 0.5F) return run.text;
    const std::size_t kept = fitting(style, run.text, run.font, size, width - style.width("…", run.font, size));
    return kept == 0 ? "" : run.text.substr(0, kept) + "…";
}

float width_of(const Style& style, const std::vector<Run>& runs, float size) {
    float width = 0;
    for (const Run& run : runs) width += style.width(run.text, run.font, size);
    return width;
}

float size_to_fit(const Style& style, const std::vector<Run>& runs, float size, float least, float width) {
    least = std::min(least, size);
    size = std::clamp(size * width / std::max(width_of(style, runs, size), 0.01F), least, size);
    while (size > least && width_of(style, runs, size) > width + 0.01F) size = std::max(size - 0.25F, least);
    return size;
}

float flow_height(const Style& style, const std::vector<Run>& runs, float size, float width) {
    Drawing scrap;
    return flow(scrap, style, runs, size, {}, width);
}

float flow(Drawing& drawing, const Style& style, const std::vector<Run>& runs, float size, Point corner, float width,
           float indent) {
    const float height = size * line_spacing;
    float x = 0, y = 0, margin = 0;
    for (const Run& run : runs) {
        Run line = {"", run.font, run.colour};
        float line_x = x;
        const auto flush = [&] {
            line.text.erase(line.text.find_last_not_of(' ') + 1);
            const std::size_t blanks = std::min(line.text.find_first_not_of(' '), line.text.size());
            const float start = line_x + style.width(std::string(blanks, ' '), line.font, size);
            line.text.erase(0, blanks);
            put(drawing, style, line, size, {corner.x + start, corner.y + y + height / 2});
            line.text.clear();
        };
        const auto next_line = [&](float new_margin) {
            flush();
            y += height;
            x = line_x = margin = new_margin;
        };
        for (std::string_view rest = run.text; !rest.empty();) {
            if (rest[0] == '\n') {
                next_line(0);
                rest.remove_prefix(1);
                continue;
            }
            std::string_view word = rest.substr(0, rest[0] == ' ' ? 1 : rest.find_first_of(" \n"));
            const float length = style.width(word, run.font, size) +
                                 (word.size() == rest.size() ? word_tail(style, runs, run, size) : 0);
            if (word != " " && x + length > width + 0.5F) {
                const std::size_t fits = fitting(style, word, run.font, size, width - x);
                if (x > margin && (length <= width - indent || fits == 0)) {
                    next_line(indent);
                    continue;
                }
                word = word.substr(0, std::max(fits, character_end(word, 0)));
            }
            line.text += word;
            x += style.width(word, run.font, size);
            rest.remove_prefix(word.size());
        }
        flush();
    }
    return y + height;
}

}  // namespace gridlens::picture
