#include "app/scene/fragment.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "gpu/base/text.h"
#include "gpu/source/declarations.h"
#include "gpu/source/directives.h"
#include "gpu/source/rewrite.h"

namespace gridlens::scene {
namespace {

using source::is_one_of;
using source::mentions;
using source::Token;
using source::Tokens;

struct TopLevelPiece {
    Tokens tokens;
    bool kept = false;
    std::vector<std::string_view> offers;  ///< it is kept if kept code uses one of these names
};

TopLevelPiece piece_of(Tokens tokens) {
    const std::size_t start = tokens[0].text == "template" ? source::find_outside(tokens, ">") + 1 : 0;
    const bool type = is_one_of(source::text_at(tokens, start),
                                {"typedef", "using", "struct", "class", "enum", "union", "namespace", "static_assert"});
    const bool device = mentions(tokens, {"__global__", "__device__", "__constant__", "__managed__", "__shared__"});
    if (type || device) return {tokens, true};
    TopLevelPiece piece = {tokens, mentions(tokens, {"threadIdx", "blockIdx"})};
    const std::size_t call = source::find_outside(tokens, "("), equals = source::find_outside(tokens, "=");
    if (call < equals && call > 1 && tokens.back().text == "}") piece.offers.push_back(tokens[call - 1].text);
    const Tokens head = tokens.first(std::min(call, equals));
    if (equals < call && mentions(head, {"const", "constexpr"}) && !mentions(tokens, {"argv", "dim3"})) {
        for (std::size_t at = equals; at < tokens.size(); at = source::find_outside(tokens, "=", at + 1)) {
            std::size_t name = at - 1;
            while (name > 0 && (tokens[name].kind != Token::Kind::Name || tokens[name + 1].text == "]")) --name;
            piece.offers.push_back(tokens[name].text);
        }
        piece.kept |= std::ranges::count(tokens.subspan(equals), Token::Kind::Name, &Token::kind) == 0;
    }
    return piece;
}

/// Adds the names that `tokens` use and, to judge by a type in front of one, do not declare themselves.
void add_used_names(Tokens tokens, std::set<std::string_view>& names) {
    std::set<std::string_view> own;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (at > 0 && is_one_of(tokens[at - 1].text, {"int", "unsigned", "long", "size_t", "float", "double"}))
            own.insert(tokens[at].text);
        if (!own.contains(tokens[at].text)) names.insert(tokens[at].text);
    }
}

void keep_what_is_named(std::vector<TopLevelPiece>& pieces, std::string_view code) {
    std::set<std::string_view> used;
    for (const source::Directive& directive : source::directives_in(code)) {
        for (const Token& token : directive.operands()) used.insert(token.text);
    }
    for (const TopLevelPiece& piece : pieces) {
        if (piece.kept) add_used_names(piece.tokens, used);
    }
    for (bool more = true; more;) {
        more = false;
        for (TopLevelPiece& piece : pieces) {
            const auto is_used = [&](std::string_view name) { return used.contains(name); };
            if (piece.kept || std::ranges::none_of(piece.offers, is_used)) continue;
            more = piece.kept = true;
            add_used_names(piece.tokens, used);
        }
    }
}

/// The tokens that are not on a line of dots alone; those go to `dots`.
std::vector<Token> without_dots(Tokens tokens, std::vector<Token>& dots) {
    std::vector<Token> rest;
    while (!tokens.empty()) {
        const Tokens line(tokens.begin(),
                          std::ranges::find_if(tokens, [&](const Token& t) { return t.line != tokens[0].line; }));
        const auto points = std::ranges::count(line, ".", &Token::text);
        const bool elision = points > 1 && points + std::ranges::count(line, ";", &Token::text) == std::ssize(line);
        std::ranges::copy(line, std::back_inserter(elision ? dots : rest));
        tokens = tokens.subspan(line.size());
    }
    return rest;
}

}  // namespace

Sifted sift(std::string_view code) {
    const std::string plain = source::plain_punctuation(code);
    const std::vector<Token> all = source::code_tokens(plain);
    const Tokens magic = source::cell_magic_in(all);
    std::vector<Token> left_out(magic.begin(), magic.end());
    const std::vector<Token> tokens = without_dots(Tokens(all).subspan(magic.size()), left_out);
    std::vector<TopLevelPiece> pieces;
    bool in_host_code = false;
    for (std::size_t at = 0; at < tokens.size(); at += pieces.back().tokens.size()) {
        TopLevelPiece& piece =
            pieces.emplace_back(piece_of(Tokens(tokens).subspan(at, source::piece_end(tokens, at) - at)));
        // A spare brace is the end of a main() that was half copied, or else a slip in the kernel before it.
        piece.kept |= piece.tokens[0].text == "}" && !in_host_code;
        in_host_code =
            !piece.kept && (in_host_code || mentions(piece.tokens, {"<<", "dim3", "cudaMalloc", "cudaFree"}));
    }
    keep_what_is_named(pieces, plain);
    for (const TopLevelPiece& piece : pieces) {
        if (!piece.kept) std::ranges::copy(piece.tokens, std::back_inserter(left_out));
    }

    std::set<u32> numbers;
    for (const Token& token : left_out) numbers.insert(token.line);
    return {source::blanked(plain, left_out), {numbers.begin(), numbers.end()}};
}

std::string instantiations(std::string_view code, std::span<const std::string> kernels) {
    const std::vector<Token> tokens = source::code_tokens(code);
    std::string text;
    std::size_t count = 0;
    for (const std::string& kernel : std::set(kernels.begin(), kernels.end())) {
        const std::size_t open = kernel.find('<');
        if (open == std::string::npos) continue;
        const std::string_view name = trimmed(std::string_view(kernel).substr(0, open));
        if (!mentions(tokens, {name.substr(name.rfind(':') + 1)})) continue;
        while (mentions(tokens, {fmt::format("gridlens_instance_{}", count)})) ++count;
        text += fmt::format("void* gridlens_instance_{} = (void*)&{};\n", count++, kernel);
    }
    return text;
}

std::string lines_text(std::span<const u32> lines) {
    std::string text = lines.size() == 1 ? "line " : "lines ";
    for (std::size_t first = 0, last = 0; first < lines.size(); first = ++last) {
        while (last + 1 < lines.size() && lines[last + 1] == lines[last] + 1) ++last;
        text += fmt::format("{}{}", first > 0 ? ", " : "", lines[first]);
        if (last > first) text += fmt::format("-{}", lines[last]);
    }
    return text;
}

std::string omissions_text(const source::Omissions& omissions) {
    std::string text;
    if (!omissions.missing.empty()) {
        const bool one = omissions.missing.size() == 1;
        const std::vector<std::string> names(omissions.missing.begin(), std::prev(omissions.missing.end()));
        text = one ? fmt::format("The header `{}` cannot be found. The kernels compile without it, so it is set aside.",
                                 *omissions.missing.begin())
                   : fmt::format(
                         "The headers `{}` and `{}` cannot be found. The kernels compile without them, so they are set "
                         "aside.",
                         fmt::join(names, "`, `"), *omissions.missing.rbegin());
    }
    std::vector<std::string> places;
    if (const std::vector lines(omissions.host_lines.begin(), omissions.host_lines.end()); !lines.empty())
        places.push_back(lines_text(lines));
    for (const std::string& header : omissions.cut_headers) places.push_back('`' + header + '`');
    if (places.empty()) return text;
    return fmt::format("{}{}Some code in {} does not compile. No kernel uses it, so it is set aside.", text,
                       text.empty() ? "" : " ", fmt::join(places, " and in "));
}

}  // namespace gridlens::scene
