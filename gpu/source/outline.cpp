#include "gpu/source/outline.h"

#include <algorithm>
#include <set>
#include <utility>

#include "gpu/source/directives.h"

namespace gridlens::source {
namespace {

using enum Clause::Kind;

constexpr int deepest_nesting = 200;

/// A way out of a clause that does not lead anywhere yet.
struct Exit {
    std::size_t clause = 0;
    bool otherwise = false;
};
using Exits = std::vector<Exit>;

void append(Exits& to, const Exits& more) { to.insert(to.end(), more.begin(), more.end()); }

/// Where the first declared name is, if the tokens are a declaration: two words in a row start no expression.
std::optional<std::size_t> declared_name(Tokens tokens) {
    std::size_t at = 0, words = 0, last_word = 0;
    for (; at < tokens.size(); ++at) {
        if (tokens[at].kind == Token::Kind::Name) {
            if (at == 0 || tokens[at - 1].text != "::") ++words;
            last_word = at;
            at = past_template(tokens, at + 1) - 1;
        } else if (words == 0 || !is_one_of(tokens[at].text, {"*", "&", "&&", "::"})) {
            break;
        }
    }
    const bool ends_well = at == tokens.size() || is_one_of(tokens[at].text, {"=", ",", "[", "(", "{"});
    return words >= 2 && ends_well && last_word + 1 == at ? std::optional(last_word) : std::nullopt;
}

/// The names that are given a number exactly once, and under no #if.
Constants constants_of(std::string_view source, Tokens tokens) {
    Constants constants;
    std::set<std::string_view> seen;
    std::map<u32, int> depth_from = {{0, 0}};  // by line: how many conditionals are open
    const auto note = [&](const Token& name, const Token* value) {
        constants.erase(name.text);
        const bool is_certain = std::prev(depth_from.upper_bound(name.line))->second == 0;
        if (seen.insert(name.text).second && is_certain && value != nullptr && value->kind == Token::Kind::Number)
            constants[name.text] = value->text;
    };
    for (const Directive& directive : directives_in(source)) {
        const Tokens words = directive.operands();
        depth_from[directive.first_line] =
            directive.depth + (directive.is_conditional() && directive.word() != "endif" ? 1 : 0);
        if (!words.empty() && is_one_of(directive.word(), {"define", "undef"}))
            note(words[0], words.size() == 2 ? &words[1] : nullptr);
    }
    int braces = 0;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        braces += tokens[at].text == "{" ? 1 : tokens[at].text == "}" ? -1 : 0;
        if (!is_name_at(tokens, at) || text_at(tokens, at + 1) != "=") continue;
        const bool is_constant =
            braces == 0 && is_one_of(text_at(tokens, at - 2), {"const", "constexpr"}) && text_at(tokens, at + 3) == ";";
        note(tokens[at], is_constant ? &tokens[at + 2] : nullptr);
    }
    return constants;
}

class Builder {
public:
    explicit Builder(Outline& outline) : outline_(outline), tokens_(outline.tokens) {}

    // A body is a "{" after a ")", with no ";" or "=" between them.
    void read_file() {
        for (bool after_parameters = false; at_ < tokens_.size();) {
            if (is("{") && after_parameters) {
                ++function_;
                open_.clear();
                statement(0);
                after_parameters = false;
                continue;
            }
            if (is("(")) after_parameters = true;
            if (is(";") || is("=") || is("struct") || is("class") || is("namespace")) after_parameters = false;
            at_ = is("(") ? past(tokens_, at_) : at_ + 1;
        }
    }

private:
    bool is(std::string_view text) const { return text_at(tokens_, at_) == text; }

    bool accept(std::string_view text) {
        const bool found = is(text);
        if (found) ++at_;
        return found;
    }

    Tokens take_parenthesised() { return is("(") ? inside(tokens_, std::exchange(at_, past(tokens_, at_))) : Tokens(); }

    /// A macro may stand for a statement with no semicolon, or for a loop's header.
    Tokens take_simple() {
        const std::size_t first = at_;
        if (text_at(tokens_, at_ + 1) == "(") {
            const std::size_t end = past(tokens_, at_ + 1);
            if (text_at(tokens_, end) == "{" || is_name_at(tokens_, end)) {
                at_ = end;
                return tokens_.subspan(first, end - first);
            }
        }
        while (at_ < tokens_.size() && !is(";") && !is("}")) at_ = past(tokens_, at_);
        const Tokens taken = tokens_.subspan(first, at_ - first);
        accept(";");
        return taken;
    }

    void connect(const Exits& exits, std::size_t target) {
        if (target >= outline_.clauses.size()) return;
        for (const Exit exit : exits) {
            Clause& clause = outline_.clauses[exit.clause];
            (exit.otherwise ? clause.otherwise : clause.next).push_back(target);
        }
    }

    std::size_t add(Clause clause) {
        const std::size_t number = outline_.clauses.size();
        auto& groups = outline_.groups;
        if (groups.empty() || groups.back().last_line < clause.line()) {
            groups.push_back({.begin = number, .first_line = clause.line(), .function = function_});
        }
        groups.back().end = number + 1;
        groups.back().last_line = clause.tokens.back().line;
        outline_.clauses.push_back(std::move(clause));
        connect(open_, number);
        open_ = {{number}};
        return number;
    }

    // declarator = ("*" | "&" | qualifier)* name ("[" ... "]")* ("=" expression | "(" ... ")" | "{" ... "}")?
    void add_declarator(Tokens whole, Tokens tokens) {
        std::size_t end = 0;
        while (end < tokens.size() && !is_one_of(tokens[end].text, {"=", "[", "(", "{"})) ++end;
        const std::size_t equals = find_outside(tokens, "=");
        if (end == 0 || end == tokens.size() || (tokens[end].text == "[" && equals == tokens.size())) return;
        Clause clause{.tokens = whole, .declares = true};
        clause.declares_reference = end > 1 && tokens[end - 2].text.starts_with('&');
        if (auto value = parse_expression(tokens.subspan(equals < tokens.size() ? equals + 1 : end))) {
            clause.expression = {
                Node::Kind::Binary, "=", {{Node::Kind::Name, std::string(tokens[end - 1].text)}, *value}};
        }
        add(std::move(clause));
    }

    // actions = type declarator ("," declarator)* | expression ("," expression)*
    void add_actions(Tokens tokens) {
        if (tokens.empty() || is_one_of(tokens[0].text, {"using", "typedef", "static_assert", "struct", "enum"}))
            return;
        const std::optional<std::size_t> name = declared_name(tokens);
        for (std::size_t first = 0; first < tokens.size();) {
            std::size_t end = std::max(first, name.value_or(0));
            while (end < tokens.size() && tokens[end].text != ",") {
                end = std::max(past(tokens, end), past_template(tokens, end));
            }
            const Tokens part = tokens.subspan(first, end - first);
            if (name && !part.empty()) add_declarator(part, first == 0 ? part.subspan(*name - 1) : part);
            if (!name && !part.empty()) add({.tokens = part, .expression = parse_expression(part)});
            first = end + 1;
        }
    }

    /// Gives the way out where it fails. `for (;;)` has no check, and so no such way.
    Exits add_check(Tokens tokens) {
        if (tokens.empty()) return {};
        return {{add({.kind = Check, .tokens = tokens, .expression = parse_expression(tokens)}), true}};
    }

    // if = "constexpr"? "(" (actions ";")? check ")" statement ("else" statement)?
    void read_if(int depth) {
        accept("constexpr");
        Tokens header = take_parenthesised();
        if (const std::size_t end = find_outside(header, ";"); end < header.size()) {
            add_actions(header.first(end));
            header = header.subspan(end + 1);
        }
        const Exits failed = add_check(header);
        statement(depth);
        const Exits after_then = std::exchange(open_, failed);
        if (accept("else")) statement(depth);
        append(open_, after_then);
    }

    /// Reads a loop's body. Leaves open what goes round again, and gives what breaks out.
    Exits read_loop_body(int depth) {
        const Exits outer_breaks = std::exchange(breaks_, {});
        const Exits outer_continues = std::exchange(continues_, {});
        statement(depth);
        append(open_, std::exchange(continues_, outer_continues));
        return std::exchange(breaks_, outer_breaks);
    }

    void close_loop(std::size_t begin, const Exits& failed, const Exits& breaks) {
        connect(open_, begin);
        for (const Exit exit : failed) {
            outline_.clauses[exit.clause].loop_begin = begin;
            outline_.clauses[exit.clause].loop_end = outline_.clauses.size();
        }
        open_ = failed;
        append(open_, breaks);
    }

    // loop = "(" (actions ";" check ";" actions | range | check) ")" statement
    void read_loop(int depth, bool is_for) {
        const Tokens header = take_parenthesised();
        const std::size_t first = find_outside(header, ";");
        const std::size_t second = find_outside(header, ";", first + 1);
        const bool three_parts = second < header.size();
        if (three_parts) add_actions(header.first(first));
        const std::size_t begin = outline_.clauses.size();
        if (is_for && !three_parts && !header.empty()) {
            add({.kind = Fork, .tokens = header});
            close_loop(begin, {}, read_loop_body(depth));
            open_.push_back({begin});
            return;
        }
        const Exits failed = add_check(three_parts ? header.subspan(first + 1, second - first - 1) : header);
        // The step stands before the body in the source, but runs after it.
        const Exits into_body = std::exchange(open_, {});
        const std::size_t step = outline_.clauses.size();
        if (three_parts) add_actions(header.subspan(second + 1));
        const Exits after_step = std::exchange(open_, into_body);
        const std::size_t body = outline_.clauses.size();
        const Exits breaks = read_loop_body(depth);
        if (!after_step.empty()) connect(std::exchange(open_, after_step), step);
        if (failed.empty()) connect(std::exchange(open_, {}), body);
        close_loop(begin, failed, breaks);
    }

    // do = statement "while" "(" check ")" ";"
    void read_do(int depth) {
        const std::size_t begin = outline_.clauses.size();
        const Exits breaks = read_loop_body(depth);
        accept("while");
        const Exits failed = add_check(take_parenthesised());
        accept(";");
        close_loop(begin, failed, breaks);
    }

    // switch = "(" expression ")" statement
    void read_switch(int depth) {
        const Tokens subject = take_parenthesised();
        if (subject.empty()) return;
        add({.kind = Fork, .tokens = subject, .keyword = "switch", .expression = parse_expression(subject)});
        const Exits outer_cases = std::exchange(cases_, std::exchange(open_, {}));
        const Exits outer_breaks = std::exchange(breaks_, {});
        statement(depth);
        append(open_, std::exchange(breaks_, outer_breaks));
        append(open_, std::exchange(cases_, outer_cases));
    }

    // jump = ("return" expression? | "break" | "continue" | "goto" name) ";"
    void read_jump() {
        const std::size_t first = std::exchange(at_, find_outside(tokens_, ";", at_));
        const Tokens tokens = tokens_.subspan(first, at_ - first);
        const std::string_view keyword = tokens[0].text;
        add({.kind = Jump, .tokens = tokens, .keyword = keyword, .expression = parse_expression(tokens.subspan(1))});
        if (keyword == "break") append(breaks_, open_);
        if (keyword == "continue") append(continues_, open_);
        open_.clear();
        accept(";");
    }

    // statement = (("case" ... | name) ":")* ("{" statement* "}" | if | loop | do | switch | jump | actions ";")
    void statement(int depth) {
        while (is("case") || text_at(tokens_, at_ + 1) == ":") {
            if (is("case") || is("default")) append(open_, cases_);
            at_ = std::min(find_outside(tokens_, ":", at_) + 1, tokens_.size());
        }
        if (++depth > deepest_nesting) {
            at_ = past(tokens_, at_);
        } else if (accept("{")) {
            while (at_ < tokens_.size() && !accept("}")) statement(depth);
        } else if (accept("if")) {
            read_if(depth);
        } else if (is("for") || is("while")) {
            read_loop(depth, tokens_[at_++].text == "for");
        } else if (accept("do")) {
            read_do(depth);
        } else if (accept("switch")) {
            read_switch(depth);
        } else if (is("return") || is("break") || is("continue") || is("goto")) {
            read_jump();
        } else if (!accept("else")) {
            add_actions(take_simple());
        }
    }

    Outline& outline_;
    Tokens tokens_;
    std::size_t at_ = 0, function_ = 0;
    Exits open_, breaks_, continues_, cases_;
};

}  // namespace

const LineGroup* Outline::group_at(u32 line) const {
    const auto found = std::ranges::lower_bound(groups, line, {}, &LineGroup::last_line);
    return found != groups.end() && found->first_line <= line ? &*found : nullptr;
}

Outline outline_of(std::string_view source) {
    Outline outline{code_tokens(source)};
    outline.constants = constants_of(source, outline.tokens);
    Builder(outline).read_file();
    return outline;
}

}  // namespace gridlens::source
