#include "app/picture/highlight.h"

#include <cctype>
#include <set>

namespace gridlens::picture {
namespace {

// The high-contrast theme has black for both of these.
Colour keyword_colour(const Theme& theme) { return theme.keyword == theme.ink ? theme.accent : theme.keyword; }
Colour comment_colour(const Theme& theme) {
    return theme.muted == theme.ink ? blend(theme.ink, theme.paper, 0.33F) : theme.muted;
}

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }

std::size_t name_end(std::string_view line, std::size_t at) {
    while (at < line.size() && (std::isalnum(static_cast<unsigned char>(line[at])) != 0 || line[at] == '_')) ++at;
    return at;
}

std::size_t quote_end(std::string_view line, std::size_t open) {
    std::size_t at = open + 1;
    while (at < line.size() && line[at] != line[open]) at += line[at] == '\\' ? 2 : 1;
    return std::min(at + 1, line.size());
}

/// The end and the colour of the name or the number at `at`. A built-in index takes its axis along.
std::pair<std::size_t, Colour> name_at(std::string_view line, std::size_t at, const Theme& theme) {
    static const std::set<std::string_view> keywords = {
        "auto",    "bool",     "break",  "case",   "char",      "class",    "const",  "constexpr", "continue",
        "default", "do",       "double", "else",   "enum",      "extern",   "false",  "float",     "for",
        "if",      "inline",   "int",    "long",   "namespace", "nullptr",  "return", "short",     "signed",
        "size_t",  "sizeof",   "static", "struct", "switch",    "template", "true",   "typedef",   "typename",
        "union",   "unsigned", "using",  "void",   "volatile",  "while",    "dim3"};
    std::size_t end = name_end(line, at);
    const std::string_view word = line.substr(at, end - at);
    const auto with_tail = [&](Colour colour) {
        while (end < line.size() && (line[end] == '.' || (line[end] == '\'' && is_digit(word[0]))))
            end = name_end(line, end + 1);
        return std::pair(end, colour);
    };
    if (is_digit(word[0])) return with_tail(theme.ink);
    if (word == "blockIdx") return with_tail(theme.block_index);
    if (word == "blockDim") return with_tail(theme.block_size);
    if (word == "threadIdx") return with_tail(theme.thread_index);
    if (word == "gridDim") return with_tail(theme.grid_size);
    return {end, word.starts_with("__") || keywords.contains(word) ? keyword_colour(theme) : theme.ink};
}

}  // namespace

std::vector<Run> highlighted(std::string_view line, bool& in_comment, const Theme& theme) {
    std::vector<Run> runs;
    for (std::size_t at = 0, end = 0; at < line.size(); at = end) {
        const std::string_view rest = line.substr(at);
        Colour colour = theme.ink;
        end = at + 1;
        if (in_comment || rest.starts_with("/*")) {
            const std::size_t close = line.find("*/", in_comment ? at : at + 2);
            in_comment = close == std::string_view::npos;
            std::tie(end, colour) = std::pair(in_comment ? line.size() : close + 2, comment_colour(theme));
        } else if (rest.starts_with("//")) {
            std::tie(end, colour) = std::pair(line.size(), comment_colour(theme));
        } else if (rest[0] == '"' || rest[0] == '\'') {
            std::tie(end, colour) = std::pair(quote_end(line, at), theme.warning);
        } else if (rest[0] == '#') {
            std::tie(end, colour) = std::pair(name_end(line, at + 1), keyword_colour(theme));
        } else if (name_end(line, at) > at) {
            std::tie(end, colour) = name_at(line, at, theme);
        }
        if (runs.empty() || runs.back().colour != colour) runs.push_back({"", Font::Code, colour});
        runs.back().text += line.substr(at, end - at);
    }
    return runs;
}

}  // namespace gridlens::picture
