#include "app/picture/highlight.h"

#include <set>

#include "gpu/source/tokens.h"

namespace gridlens::picture {
namespace {

// The high-contrast theme has black for keywords, comments and code alike.
Colour keyword_colour(const Theme& theme) { return theme.keyword == theme.ink ? theme.accent : theme.keyword; }
Colour comment_colour(const Theme& theme) {
    return theme.muted == theme.ink ? blend(theme.ink, theme.paper, 0.33F) : theme.muted;
}

/// No colour for any other name.
Colour index_colour(std::string_view name, const Theme& theme) {
    if (name == "blockIdx") return theme.block_index;
    if (name == "blockDim") return theme.block_size;
    if (name == "threadIdx") return theme.thread_index;
    return name == "gridDim" ? theme.grid_size : Colour{};
}

bool is_keyword(std::string_view name) {
    static const std::set<std::string_view> keywords = {
        "auto",    "bool",     "break",  "case",   "char",      "class",    "const",  "constexpr", "continue",
        "default", "do",       "double", "else",   "enum",      "extern",   "false",  "float",     "for",
        "if",      "inline",   "int",    "long",   "namespace", "nullptr",  "return", "short",     "signed",
        "size_t",  "sizeof",   "static", "struct", "switch",    "template", "true",   "typedef",   "typename",
        "union",   "unsigned", "using",  "void",   "volatile",  "while",    "dim3"};
    return name.starts_with("__") || keywords.contains(name);
}

Colour token_colour(std::string_view text, source::Tokens tokens, std::size_t at, const Theme& theme) {
    using enum source::Token::Kind;
    const source::Token& token = tokens[at];
    if (token.kind == Comment) return comment_colour(theme);
    if (token.kind == Quoted) return theme.warning;
    const std::string_view before =
        at > 0 && tokens[at - 1].end_in(text) == token.offset_in(text) ? tokens[at - 1].text : "";
    // A built-in index takes its dot and its axis along.
    const std::string_view variable = token.text == "."                     ? before
                                      : before == "." && token.kind == Name ? source::text_at(tokens, at - 2)
                                                                            : "";
    for (const std::string_view name : {variable, token.text}) {
        if (const Colour colour = index_colour(name, theme); colour.a != 0) return colour;
    }
    const bool directive = token.text.starts_with('#') || (before.starts_with('#') && token.kind == Name);
    return directive || is_keyword(token.text) ? keyword_colour(theme) : theme.ink;
}

}  // namespace

std::vector<Run> highlighted(std::string_view line, bool& in_comment, const Theme& theme) {
    const std::string text = std::string(in_comment ? "/* " : "").append(line);
    std::vector<source::Token> tokens = source::all_tokens(text);
    // A line that was cut short ends in an ellipsis, which is no part of the name before it.
    if (source::is_name_at(tokens, tokens.size() - 1) && tokens.back().text.ends_with("…"))
        tokens.back().text.remove_suffix(std::string_view("…").size());
    std::vector<Run> runs;
    std::size_t done = text.size() - line.size();
    const auto add_until = [&](std::size_t end, Colour colour) {
        if (end <= done) return;
        if (runs.empty() || runs.back().colour != colour) runs.push_back({"", Font::Code, colour});
        runs.back().text.append(text, done, end - done);
        done = end;
    };
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        add_until(tokens[at].offset_in(text), theme.ink);
        add_until(tokens[at].end_in(text), token_colour(text, tokens, at, theme));
    }
    add_until(text.size(), theme.ink);
    in_comment = !tokens.empty() && tokens.back().kind == source::Token::Kind::Comment && tokens.back().is_unclosed;
    return runs;
}

}  // namespace gridlens::picture
