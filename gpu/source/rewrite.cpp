#include "gpu/source/rewrite.h"

#include <algorithm>

#include "gpu/base/lookalikes.h"

namespace gridlens::source {

std::string renamed(std::string_view code, const std::map<std::string, std::string>& names) {
    std::string text;
    std::size_t done = 0;
    for (const Token& token : code_tokens(code)) {
        const auto found = names.find(std::string(token.text));
        if (found == names.end()) continue;
        text.append(code.substr(done, token.offset_in(code) - done)).append(found->second);
        done = token.end_in(code);
    }
    return text.append(code.substr(done));
}

std::string plain_punctuation(std::string_view code) {
    constexpr std::string_view curly_close = "\u201D";
    std::string plain;
    while (!code.empty()) {
        // A single quote may be an apostrophe in prose, or in a string that curly quotes enclose.
        const bool is_apostrophe = code[0] == '\'' && !code.starts_with("'\"'");
        const Token token = first_token(is_apostrophe ? "'" : code);
        const bool is_string = token.kind == Token::Kind::Quoted;
        // A string that opens with a straight quote may close with a curly one.
        const std::size_t close = is_string && token.is_unclosed ? token.text.find(curly_close) : std::string::npos;
        if (close != std::string::npos) {
            plain.append(code.substr(0, close)) += '"';
            code.remove_prefix(close + curly_close.size());
            continue;
        }
        plain += is_string || token.kind == Token::Kind::Comment ? token.text : plain_characters(token.text);
        code.remove_prefix(token.text.size());
    }
    return plain;
}

std::string blanked(std::string_view code, Tokens tokens) {
    std::string text(code);
    for (const Token& token : tokens) {
        const auto letters = std::span(text).subspan(token.offset_in(code), token.text.size());
        std::ranges::replace_if(letters, [](char c) { return c != '\n'; }, ' ');
    }
    return text;
}

Tokens cell_magic_in(Tokens tokens) {
    if (text_at(tokens, 0) != "%" || text_at(tokens, 1) != "%") return {};
    return {tokens.begin(), std::ranges::upper_bound(tokens, tokens[0].line, {}, &Token::line)};
}

}  // namespace gridlens::source
