#include "gpu/source/declarations.h"

namespace gridlens::source {
namespace {

/// Whether a declaration can start with this word.
bool opens_declaration(std::string_view word) {
    return word.starts_with("__") ||
           is_one_of(word, {"template", "static", "extern", "inline", "void", "const", "constexpr", "typedef", "using",
                            "struct", "class", "enum", "union", "namespace", "static_assert"});
}

/// The number of tokens with which a namespace or an `extern "C"` block opens or closes; 0 for anything else.
std::size_t brace_length(Tokens tokens) {
    if (tokens[0].text == "}") return 1;
    if (tokens[0].text == "extern") return text_at(tokens, 2) == "{" ? 3 : 0;
    std::size_t at = tokens[0].text == "inline" ? 1 : 0;
    if (text_at(tokens, at) != "namespace") return 0;
    while (is_name_at(tokens, at) || text_at(tokens, at) == "::") ++at;
    return text_at(tokens, at) == "{" ? at + 1 : 0;
}

Tokens without_template_head(Tokens tokens) {
    while (text_at(tokens, 0) == "template" && text_at(tokens, 1) == "<") {
        std::size_t at = 1;
        for (int depth = 0; at == 1 || (depth > 0 && at < tokens.size()); at = past(tokens, at))
            depth += tokens[at].text == "<" ? 1 : tokens[at].text == ">" ? -1 : tokens[at].text == ">>" ? -2 : 0;
        tokens = tokens.subspan(at);
    }
    return tokens;
}

/// `__launch_bounds__` and its like take parentheses, and are not what is being declared.
bool is_attribute(std::string_view word) {
    return word == "alignas" || (word.starts_with("__") && word.ends_with("__"));
}

bool can_reach_device(Tokens tokens, const NameSet& macros) {
    for (std::size_t at = 0; at < tokens.size(); at = past(tokens, at)) {
        const std::string_view word = tokens[at].text;
        if (word == "=" || word == "{") break;
        if (macros.contains(word) ||
            is_one_of(word, {"__global__", "__device__", "__constant__", "__managed__", "__shared__", "const",
                             "constexpr", "typedef", "using", "struct", "class", "enum", "union", "namespace"}))
            return true;
    }
    return false;
}

void add_names(Tokens tokens, NameSet& names) {
    for (const Token& token : tokens) {
        if (token.kind == Token::Kind::Name) names.insert(token.text);
    }
}

/// Whether the name at `at`, which is inside brackets, follows a type.
bool is_declared_at(Tokens tokens, std::size_t at, bool in_parameters) {
    if (!is_one_of(text_at(tokens, at + 1), {",", ")", "=", ";", "["})) return false;
    const std::string_view before = tokens[at - 1].text;
    if (before == "*" || before == "&") return in_parameters;
    return is_name_at(tokens, at - 1) && !is_one_of(before, {"return", "else", "do", "sizeof", "new", "const",
                                                             "volatile", "struct", "class", "enum", "typename"});
}

}  // namespace

std::size_t piece_end(Tokens tokens, std::size_t begin) {
    const bool declaration = opens_declaration(tokens[begin].text);
    int depth = 0;
    bool call = false, assigns = false;
    for (std::size_t at = begin; at < tokens.size(); ++at) {
        const std::string_view text = tokens[at].text, before = at > begin ? tokens[at - 1].text : "";
        // Neither a heading nor host code that was cut off swallows what follows it.
        if (!declaration && at > begin && tokens[at].line > tokens[at - 1].line &&
            (text == "__global__" || (depth == 0 && opens_declaration(text)))) {
            return at;
        }
        call |= depth == 0 && text == "(" && !is_one_of(before, {"__align__", "alignas"});
        assigns |= depth == 0 && text == "=" && tokens[begin].text != "template" && before != "operator";
        depth += is_one_of(text, {"(", "[", "{"}) ? 1 : is_one_of(text, {")", "]", "}"}) ? -1 : 0;
        if (depth > 0) continue;
        const bool more = text_at(tokens, at + 1) == ";";
        const bool has_body = (call && !assigns) || is_one_of(tokens[begin].text, {"namespace", "extern", "{", "else"});
        if (text == ";" || depth < 0 || (text == "}" && has_body && !more)) return at + 1;
    }
    return tokens.size();
}

std::vector<Declaration> declarations_in(Tokens tokens) {
    std::vector<Declaration> declarations;
    while (!tokens.empty()) {
        const std::size_t brace = brace_length(tokens), length = brace != 0 ? brace : piece_end(tokens, 0);
        declarations.push_back(
            {tokens.first(length), brace != 0 || (tokens[0].text == "using" && text_at(tokens, 1) == "namespace")});
        tokens = tokens.subspan(length);
    }
    return declarations;
}

NameSet device_names(Tokens declaration, const NameSet& macros) {
    const Tokens tokens = without_template_head(declaration);
    if (!can_reach_device(tokens, macros)) return {};
    NameSet names;
    bool is_enum = false, is_operator = false;
    for (std::size_t at = 0; at < tokens.size(); at = past(tokens, at)) {
        const std::string_view word = tokens[at].text;
        const Tokens group = tokens.subspan(at, past(tokens, at) - at);
        is_enum |= word == "enum";
        is_operator |= word == "operator";
        if (word == "=" && !is_operator) {
            at = find_outside(tokens, ",", at);
        } else if (word == "(" && at > 0) {
            // An operator goes with its operands' types, and a macro may define what it is given.
            if (is_operator || macros.contains(tokens[at - 1].text)) add_names(group, names);
            if (text_at(group, 1) == "*" && is_name_at(group, 2)) names.insert(group[2].text);
        } else if (word == "{" && is_enum) {
            add_names(group, names);
        } else if (is_name_at(tokens, at) && !is_attribute(word) && !macros.contains(word) &&
                   is_one_of(text_at(tokens, past_template(tokens, at + 1)),
                             {"(", "=", "[", ";", ",", "{", ":", "final"})) {
            names.insert(word);
        }
    }
    for (const std::string_view keyword : {"const", "struct", "enum", "union", "void", "int", "float", "double"})
        names.erase(keyword);
    return names;
}

NameSet needed_names(Tokens declaration, const NameSet& macros) {
    NameSet needed, own;
    std::vector<bool> brackets;  // whether each open bracket is that of the parameters
    for (std::size_t at = 0; at < declaration.size(); ++at) {
        const std::string_view word = declaration[at].text, before = text_at(declaration, at - 1);
        if (is_one_of(word, {"(", "[", "{"})) {
            brackets.push_back(brackets.empty() && word == "(" && is_name_at(declaration, at - 1) &&
                               !is_attribute(before));
        }
        if (is_one_of(word, {")", "]", "}"}) && !brackets.empty()) brackets.pop_back();
        if (!is_name_at(declaration, at)) continue;
        if (!brackets.empty() && is_declared_at(declaration, at, brackets.back())) own.insert(word);
        const bool is_field = is_one_of(before, {".", "->"}) && !is_one_of(text_at(declaration, at + 1), {"(", "<"});
        if (macros.contains(word) || (!is_field && !own.contains(word))) needed.insert(word);
    }
    return needed;
}

}  // namespace gridlens::source
