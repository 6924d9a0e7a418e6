#include "gpu/source/directives.h"

#include <algorithm>

namespace gridlens::source {

Tokens Directive::operands() const { return Tokens(tokens).subspan(std::min<std::size_t>(2, tokens.size())); }

std::string_view Directive::argument() const {
    const Tokens rest = operands();
    if (!word().starts_with("include") || rest.empty() || is_name_at(rest, 0)) return text_at(rest, 0);
    const std::string_view text = text_of(rest);
    const std::size_t close = text.find(text[0] == '<' ? '>' : '"', 1);
    return close == std::string_view::npos ? "" : text.substr(1, close - 1);
}

std::vector<Directive> directives_in(std::string_view source) {
    std::vector<Directive> directives;
    for (const Token& token : all_tokens(source)) {
        if (token.directive == 0) continue;
        if (token.directive > directives.size()) directives.push_back({.first_line = token.line});
        directives.back().last_line = token.last_line();
        if (token.kind != Token::Kind::Comment) directives.back().tokens.push_back(token);
    }
    int depth = 0;
    for (Directive& directive : directives) {
        if (directive.is_conditional() && !directive.opens_conditional()) depth = std::max(depth - 1, 0);
        directive.depth = depth;
        if (directive.is_conditional() && directive.word() != "endif") ++depth;
    }
    return directives;
}

std::vector<Include> includes_in(std::string_view source) {
    std::vector<Include> includes;
    for (const Directive& line : directives_in(source)) {
        if (!line.word().starts_with("include") || line.argument().empty() || is_name_at(line.operands(), 0)) continue;
        includes.push_back({std::string(line.argument()), line.tokens[0].line,
                            line.operands()[0].kind == Token::Kind::Quoted, line.depth != 0});
    }
    return includes;
}

}  // namespace gridlens::source
