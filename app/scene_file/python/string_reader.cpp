#include "app/scene_file/python/string_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/scene_file/python/python_tokens.h"
#include "gpu/base/error.h"
#include "gpu/platform/files.h"
#include "gpu/platform/text_encoding.h"

namespace gridlens::scene_file::python {
namespace {

using source::is_one_of;
using source::text_at;
using source::Tokens;

bool is_string_at(Tokens tokens, std::size_t at) {
    return at < tokens.size() && tokens[at].kind == source::Token::Kind::Quoted;
}

/// The place after "self.source" at `at`, but before a method that is called on it.
std::size_t past_dotted_name(Tokens tokens, std::size_t at) {
    if (!source::is_name_at(tokens, at)) return at;
    ++at;
    while (text_at(tokens, at) == "." && source::is_name_at(tokens, at + 1) && text_at(tokens, at + 2) != "(") at += 2;
    return at;
}

std::string run_together(Tokens tokens) {
    std::string text;
    for (const source::Token& token : tokens) text += token.text;
    return text;
}

/// Whether what comes after this code stands outside every declaration.
bool ends_at_top_level(const TracedText& code) {
    const std::string plain = plain_text(code);
    const std::size_t last = plain.find_last_not_of(" \t");
    return std::ranges::count(plain, '{') == std::ranges::count(plain, '}') &&
           (last == std::string::npos || plain[last] == '\n' || plain[last] == ';' || plain[last] == '}');
}

}  // namespace

void StringReader::read(Tokens tokens, std::string_view text, std::size_t cell) {
    text_ = text;
    cell_ = cell;
    for (const Tokens statement : source::split_outside(tokens, ";")) {
        // A string by itself is a comment.
        const bool is_comment = statement.size() == 1 && is_string_at(statement, 0);
        if (!statement.empty() && !is_comment && statement[0].text != "print") read_statement(statement);
    }
}

// statement = name (":" type)? ("=" | "+=") sum | "return"? sum
void StringReader::read_statement(Tokens tokens) {
    const std::size_t name_end = past_dotted_name(tokens, 0), equals = source::find_outside(tokens, "=");
    const std::size_t sign = text_at(tokens, name_end) == ":" ? equals : name_end;
    const bool assigns = name_end > 0 && is_one_of(text_at(tokens, sign), {"=", "+="});
    target_ = assigns ? run_together(tokens.first(name_end)) : "";
    if (assigns) {
        const Tokens right = tokens.subspan(sign + 1);
        const Known value = sum(right);
        variables_[target_] = tokens[sign].text == "="
                                  ? value
                                  : concatenated({{variable(target_), tokens.first(name_end)}, {value, right}}, {});
        return;
    }
    sum(tokens.subspan(tokens[0].text == "return" ? 1 : 0));
    // Any other way of giving a name a value makes it unknown.
    const bool binds_all = is_one_of(tokens[0].text, {"def", "import", "from"});
    const std::size_t bound = binds_all                                  ? tokens.size()
                              : tokens[0].text == "for"                  ? source::find_outside(tokens, "in")
                              : equals < tokens.size()                   ? equals
                              : text_at(tokens, name_end).ends_with('=') ? name_end
                                                                         : 0;
    for (const source::Token& token : tokens.first(bound)) {
        const auto found = variables_.find(token.text);
        // A function's parameter hides a number in that function. The string of that name is still wanted after it.
        if (found != variables_.end() && found->second && !(binds_all && found->second->is_string))
            found->second = nullptr;
    }
    if (const std::size_t last = tokens.size() - 2;
        !folders_.empty() && run_together(tokens.first(name_end)) == "sys.path" && is_string_at(tokens, last))
        folders_.push_back(folders_[0] / plain_text(read_string(tokens[last], text_, 0).letters));
    if (tokens[0].text == "from" && source::is_name_at(tokens, 1) && text_at(tokens, 2) == "import")
        import_from(tokens[1].text, tokens.subspan(3));
}

/// The module's own imports are not followed.
void StringReader::import_from(std::string_view module, Tokens names) {
    std::optional<std::string> bytes;
    for (const std::filesystem::path& folder : folders_) {
        if (!bytes) bytes = read_if_regular(folder / fmt::format("{}.py", module), most_text_bytes);
    }
    if (!bytes) return;
    const std::string text = decode_text(*bytes);
    StringReader reader(literals_, {});
    reader.read(python_tokens(text), text, Literal::other_module);
    for (const auto& [name, value] : reader.variables_) {
        if (source::mentions(names, {name, "*"})) variables_[name] = value;
    }
}

StringReader::Known StringReader::variable(const std::string& name) const {
    const auto found = variables_.find(name);
    return found == variables_.end() ? nullptr : found->second;
}

StringReader::Known StringReader::noted(Value value) {
    constexpr u64 most_letters = u64{1} << 20, most_letters_made = u64{1} << 26;
    letters_made_ += value.text.size();
    if (value.text.size() > most_letters || letters_made_ > most_letters_made)
        throw Unsupported("The Python code makes more text than Gridlens follows. Copy the CUDA code into a .cu file.");
    const auto known = std::make_shared<const Value>(std::move(value));
    for (u32 last = Letter::no_literal; const Letter& letter : known->text) {
        if (std::exchange(last, letter.literal) == letter.literal) continue;
        const auto found = kernel_strings_.find(letter.literal);
        if (found != kernel_strings_.end() && (!found->second || found->second->steps < known->steps))
            found->second = known;
    }
    return known;
}

StringReader::Known StringReader::concatenated(const std::vector<std::pair<Known, Tokens>>& terms,
                                               const Known& separator) {
    const auto is_string = [](const auto& each) { return each.first && each.first->is_string; };
    if (std::ranges::none_of(terms, is_string)) return nullptr;
    Value result;
    for (const auto& each : terms) {
        const auto& [value, tokens] = each;
        if (separator && &each != &terms.front()) {
            for (const Letter& letter : separator->text)
                result.text.push_back({letter.value == '\n' ? soft_break : letter.value});
        }
        if (value) {
            result.text.insert(result.text.end(), value->text.begin(), value->text.end());
            result.steps = std::max(result.steps, value->steps + 1);
            continue;
        }
        // Unknown code between declarations is treated as a missing header is: the kernels may not need it.
        const bool is_number = text_at(tokens, 0) == "str";
        const std::string name = unknown_name(run_together(tokens.subspan(is_number ? 1 : 0)));
        const bool is_header = !is_number && ends_at_top_level(result.text);
        append(result.text, is_header ? fmt::format("{0}#include \"{1}\"{0}", soft_break, name) : name);
    }
    return noted(std::move(result));
}

// list = "[" sum ("," sum)* "]"
StringReader::Known StringReader::joined(Tokens list, const Known& separator) {
    std::vector<std::pair<Known, Tokens>> terms;
    for (const Tokens item : source::split_outside(source::inside(list, 0), ",")) terms.emplace_back(sum(item), item);
    return terms.size() == 1 ? terms[0].first : concatenated(terms, separator);
}

// sum = term ("+" term)*
StringReader::Known StringReader::sum(Tokens tokens) {
    constexpr int deepest = 50;
    if (tokens.empty() || depth_ == deepest) return nullptr;
    ++depth_;
    std::vector<std::pair<Known, Tokens>> terms;
    for (const Tokens each : source::split_outside(tokens, "+")) terms.emplace_back(term(each), each);
    --depth_;
    return terms.size() == 1 ? terms[0].first : concatenated(terms, {});
}

// term = primary ("." method "(" arguments ")")* ("%" values)?
StringReader::Known StringReader::term(Tokens tokens) {
    std::size_t at = 0;
    Known value = primary(tokens, at);
    for (; value && text_at(tokens, at) == "." && text_at(tokens, at + 2) == "("; at = source::past(tokens, at + 2))
        value = method(*value, tokens[at + 1].text, source::inside(tokens, at + 2));
    if (at == tokens.size()) return value;
    if (!value || !value->is_string || tokens[at].text != "%") {
        search(tokens.subspan(at));
        return nullptr;
    }
    const Tokens values = tokens.subspan(at + 1);
    const std::size_t open = text_at(values, 0) == "dict" ? 1 : 0;
    const FieldValues fields = is_one_of(text_at(values, 0), {"locals", "globals", "vars"}) ? variable_fields()
                               : is_one_of(text_at(values, open), {"(", "{"}) ? fields_in(source::inside(values, open))
                                                                              : fields_in(values);
    return noted({with_percents_filled(value->text, fields), true, value->steps + 1});
}

// primary = string+ | number | name | ("str" | "textwrap.dedent")? "(" sum ")"
StringReader::Known StringReader::primary(Tokens tokens, std::size_t& at) {
    if (is_string_at(tokens, at)) return adjacent_strings(tokens, at);
    const std::string_view first = text_at(tokens, at);
    if (!first.empty() && first.find_first_not_of("0123456789.") == std::string_view::npos) {
        Value number = {.is_string = false};
        append(number.text, tokens[at++].text);
        return noted(std::move(number));
    }
    const std::size_t open = at + (first == "textwrap" && text_at(tokens, at + 2) == "dedent" ? 3
                                   : is_one_of(first, {"str", "dedent"})                      ? 1
                                                                                              : 0);
    if (text_at(tokens, open) == "(") {
        at = source::past(tokens, open);
        return sum(source::inside(tokens, open));
    }
    const std::size_t begin = std::exchange(at, past_dotted_name(tokens, at));
    return variable(run_together(tokens.subspan(begin, at - begin)));
}

StringReader::Known StringReader::adjacent_strings(Tokens tokens, std::size_t& at) {
    Value value;
    for (; is_string_at(tokens, at); ++at) {
        const auto number = static_cast<u32>(literals_.size());
        PythonString string = read_string(tokens[at], text_, number);
        string.literal.cell = cell_;
        string.literal.name = target_;
        literals_.push_back(string.literal);
        if (tokens[at].text.find("__global__") != std::string_view::npos) kernel_strings_[number] = nullptr;
        if (string.is_formatted) {
            string.letters = with_braces_filled(string.letters, variable_fields());
            for (const auto& [name, known] : variables_)
                value.steps = std::max(value.steps, known ? known->steps + 1 : 0);
        }
        value.text.insert(value.text.end(), string.letters.begin(), string.letters.end());
    }
    return noted(std::move(value));
}

StringReader::Known StringReader::method(const Value& self, std::string_view name, Tokens arguments) {
    if (is_one_of(name, {"strip", "lstrip", "rstrip", "encode"})) return noted(self);
    if (name == "join" && is_one_of(text_at(arguments, 0), {"[", "("})) return joined(arguments, noted(self));
    const FieldValues fields = fields_in(arguments);
    if (name == "format") return noted({with_braces_filled(self.text, fields), true, self.steps + 1});
    const std::string old = plain_text(fields("0").value_or(TracedText()));
    if (name != "replace" || old.empty()) return nullptr;
    TracedText unknown;
    append(unknown, unknown_name(old));
    return noted({with_all_replaced(self.text, old, fields("1").value_or(unknown)), true, self.steps + 1});
}

// arguments = ((name "=" | string ":")? sum ",")*
FieldValues StringReader::fields_in(Tokens arguments) {
    std::map<std::string, Known> values;
    for (std::size_t number = 0; const Tokens argument : source::split_outside(arguments, ",")) {
        const bool is_keyed = is_string_at(argument, 0) && text_at(argument, 1) == ":";
        const bool is_named = is_keyed || text_at(argument, 1) == "=";
        const std::string name = is_keyed   ? plain_text(read_string(argument[0], text_, 0).letters)
                                 : is_named ? std::string(argument[0].text)
                                            : std::to_string(number++);
        const Tokens value = argument.subspan(is_named ? 2 : 0);
        // load_inline puts the strings of this list one below the other.
        const bool is_list = name == "cuda_sources" && text_at(value, 0) == "[";
        values[name] = is_list ? joined(value, noted({{{'\n'}}})) : sum(value);
    }
    return [values](const std::string& field) {
        const auto found = values.find(field);
        return found != values.end() && found->second ? std::optional(found->second->text) : std::nullopt;
    };
}

FieldValues StringReader::variable_fields() const {
    return [this](const std::string& field) {
        const Known value = variable(field);
        return value ? std::optional(value->text) : std::nullopt;
    };
}

/// Looks for strings in tokens that have no value as a whole, such as a call.
void StringReader::search(Tokens tokens) {
    for (std::size_t at = 0; at < tokens.size();) {
        if (is_string_at(tokens, at)) {
            adjacent_strings(tokens, at);
            continue;
        }
        if (is_one_of(tokens[at].text, {"(", "[", "{"})) fields_in(source::inside(tokens, at));
        at = source::past(tokens, at);
    }
}

}  // namespace gridlens::scene_file::python
