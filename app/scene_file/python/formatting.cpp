#include "app/scene_file/python/formatting.h"

#include <algorithm>

#include "gpu/base/error.h"
#include "gpu/base/text.h"
#include "gpu/base/utf8.h"
#include "gpu/source/compile_input.h"
#include "gpu/source/tokens.h"

namespace gridlens::scene_file::python {
namespace {

/// A value goes in as it is under "s", and under "d" if it is a whole number. Any other `form` would change it.
void append_field(TracedText& text, const std::string& field, std::string_view form, const FieldValues& values) {
    const std::optional<TracedText> value = values(field);
    const bool is_whole = value && plain_text(*value).find_first_not_of("-0123456789") == std::string::npos;
    if (value && (form.empty() || form == "s" || (is_whole && source::is_one_of(form, {"d", "i", "u"}))))
        return append_value(text, *value);
    append(text, unknown_name(field));
}

/// The letter at `at`, with the one after it if that is the same and `doubles` says that two stand for one.
Letter take_letter(const TracedText& format, std::size_t& at, bool doubles) {
    Letter letter = format[at++];
    if (!doubles || at == format.size() || format[at].value != letter.value) return letter;
    if (format[at].literal == letter.literal) letter.end = format[at].end;
    ++at;
    return letter;
}

}  // namespace

std::string unknown_name(std::string_view expression) {
    std::string name(source::python_value_prefix);
    for (const char letter : expression.substr(0, 40)) {
        const bool is_plain = is_ascii(letter) && source::is_name_character(letter);
        if (is_plain || !name.ends_with('_')) name += is_plain ? letter : '_';
    }
    return name.substr(0, std::max(name.find_last_not_of('_') + 1, source::python_value_prefix.size()));
}

void append_value(TracedText& text, const TracedText& value) {
    constexpr std::size_t most_letters = std::size_t{1} << 20;
    if (text.size() + value.size() > most_letters) throw Unsupported("A Python string would have more than 1 MiB.");
    if (std::ranges::count(value, '\n', &Letter::value) == 0) return append(text, plain_text(value));
    text.insert(text.end(), value.begin(), value.end());
}

// field = "{" name? ("!" conversion)? (":" form)? "}"
TracedText with_braces_filled(const TracedText& format, const FieldValues& values) {
    const std::string plain = plain_text(format);
    TracedText text;
    for (std::size_t at = 0, number = 0; at < plain.size();) {
        const std::size_t close = plain[at] == '{' && plain[at + 1] != '{' ? plain.find_first_of("}\n", at) : at;
        if (close == at || close == std::string::npos || plain[close] != '}') {
            text.push_back(take_letter(format, at, plain[at] == '{' || plain[at] == '}'));
            text.back().doubles_braces = true;
            continue;
        }
        const std::string_view field = std::string_view(plain).substr(at + 1, close - at - 1);
        const std::size_t colon = std::min(field.find_first_of(":!"), field.size());
        const std::string name(trimmed(field.substr(0, colon)));
        append_field(text, name.empty() ? std::to_string(number++) : name,
                     field.substr(std::min(colon + 1, field.size())), values);
        at = close + 1;
    }
    return text;
}

// field = "%" ("(" name ")")? flags-and-widths letter
TracedText with_percents_filled(const TracedText& format, const FieldValues& values) {
    const std::string plain = plain_text(format);
    TracedText text;
    for (std::size_t at = 0, number = 0; at < plain.size();) {
        const bool is_named = plain[at] == '%' && plain[at + 1] == '(';
        const std::size_t form = is_named ? std::min(plain.find(')', at), plain.size()) + 1 : at + 1;
        const std::size_t last =
            plain[at] == '%' ? plain.find_first_not_of("#0123456789.-+l", form) : std::string::npos;
        if (last == std::string::npos || !source::is_name_character(plain[last])) {
            text.push_back(take_letter(format, at, plain[at] == '%'));
            text.back().doubles_percent = true;
            continue;
        }
        append_field(text, is_named ? plain.substr(at + 2, form - at - 3) : std::to_string(number++),
                     plain.substr(form, last + 1 - form), values);
        at = last + 1;
    }
    return text;
}

TracedText with_all_replaced(const TracedText& text, const std::string& old, const TracedText& replacement) {
    const std::string plain = plain_text(text);
    TracedText result;
    for (std::size_t at = 0; at < plain.size();) {
        const bool is_found = std::string_view(plain).substr(at).starts_with(old);
        is_found ? append_value(result, replacement) : result.push_back(text[at]);
        at += is_found ? old.size() : 1;
    }
    return result;
}

}  // namespace gridlens::scene_file::python
