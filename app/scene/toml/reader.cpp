#include "app/scene/toml/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "app/scene/scene.h"
#include "app/scene/toml/library.h"
#include "gpu/base/error.h"
#include "gpu/base/lookalikes.h"
#include "gpu/base/text.h"
#include "gpu/base/utf8.h"
#include "gpu/source/tokens.h"

namespace gridlens::scene {
namespace {

constexpr std::size_t deepest_toml = 256;  ///< for dotted keys; the parser has the same limit for brackets

[[noreturn]] void refuse_nesting(const std::string& name, std::ptrdiff_t line) {
    throw Unsupported(
        fmt::format("{}:{}: this nests more than {} deep, which is Gridlens's limit", name, line, deepest_toml));
}

/// The parser limits brackets but not the dots of a key, each of which costs it stack.
void limit_dotted_keys(std::string_view text, const std::string& name) {
    std::size_t dots = 0;
    for (std::size_t at = 0; (at = text.find_first_of(".,\n#'\"", at)) != std::string_view::npos;) {
        const char sign = text[at];
        dots = sign == '.' ? dots + 1 : sign == ',' || sign == '\n' ? 0 : dots;
        if (dots > deepest_toml) refuse_nesting(name, std::ranges::count(text.substr(0, at), '\n') + 1);
        at = sign == '#' || sign == '\'' || sign == '"' ? past_string_or_comment(text, at) : at + 1;
    }
}

TextRegion region_of(const toml::source_region& source) {
    return {{source.begin.line, source.begin.column}, {source.end.line, source.end.column}};
}

toml::table root_table(std::string_view text, const std::string& name) {
    limit_dotted_keys(text, name);
    try {
        return toml::parse(text, std::string_view(name));
    } catch (const toml::parse_error& error) {
        const u32 line = error.source().begin.line;
        if (error.description().find("TOML_MAX_NESTED_VALUES") != std::string_view::npos) refuse_nesting(name, line);
        const std::vector<std::string> lines = split(text, '\n');
        const std::string written = line >= 1 && line <= lines.size() ? lines[line - 1] : "";
        const std::string found = lookalike_in(written.substr(0, written.find('#')));
        throw BadInput(fmt::format("{}:{}: this is not valid TOML. {}{}", name, line,
                                   found.empty() ? "" : fmt::format("The line has {}. ", found), error.description()));
    }
}

}  // namespace

/// The library's view of a field.
struct Field::Library {
    static const toml::node& node(const Field& field) { return *static_cast<const toml::node*>(field.node_.get()); }

    static const toml::table& table(const Field& field) {
        if (!node(field).is_table()) field.fail("must be a table, such as { key = value }");
        return *node(field).as_table();
    }

    static Field entry(const Field& table, const toml::key& key, const toml::node& value) {
        return {{table.node_, &value}, std::string(key.str()), region_of(key.source())};
    }
};

Field parse_toml(std::string_view text, const std::string& name, std::string what) {
    std::shared_ptr<const toml::node> root = std::make_shared<const toml::table>(root_table(text, name));
    return {std::move(root), std::move(what), {}};
}

Field::Kind Field::kind() const {
    const toml::node& node = Library::node(*this);
    if (node.is_table()) return node.as_table()->is_inline() ? Kind::InlineTable : Kind::Table;
    if (node.is_number()) return node.is_integer() ? Kind::Integer : Kind::Real;
    if (node.is_string()) return Kind::Text;
    return node.is_array() ? Kind::Array : node.is_boolean() ? Kind::Boolean : Kind::DateOrTime;
}

TextRegion Field::region() const { return region_of(Library::node(*this).source()); }

std::string Field::place() const {
    const toml::source_region& region = Library::node(*this).source();
    return fmt::format("{}:{}", region.path ? *region.path : "scene", region.begin.line);
}

void Field::fail(std::string_view what) const { throw BadInput(fmt::format("{}: {} {}", place(), key_, what)); }

void Field::check_limit(std::size_t count, std::size_t most) const {
    if (count <= most) return;
    throw Unsupported(
        fmt::format("{}: {} has {} items, and Gridlens's limit is {}", place(), key_, grouped(count), grouped(most)));
}

i64 Field::integer(i64 least, i64 most) const {
    if (kind() != Kind::Integer) fail("must be a whole number");
    const i64 value = Library::node(*this).as_integer()->get();
    if (value < least || value > most) fail(fmt::format("must be from {} to {}, not {}", least, most, value));
    return value;
}

double Field::real() const {
    if (kind() == Kind::Integer) return static_cast<double>(integer());
    const toml::value<double>* number = Library::node(*this).as_floating_point();
    if (number == nullptr || !std::isfinite(number->get())) fail("must be a number");
    return number->get();
}

bool Field::boolean() const {
    if (kind() != Kind::Boolean) fail("must be true or false");
    return Library::node(*this).as_boolean()->get();
}

std::string Field::text() const {
    if (kind() != Kind::Text) fail("must be text in quotes");
    return Library::node(*this).as_string()->get();
}

std::size_t Field::choice(std::span<const std::string_view> words) const {
    const std::string word = text();
    const auto found = std::ranges::find(words, word);
    if (found == words.end())
        fail(fmt::format("cannot be \"{}\"{}", word, suggestion(word, {words.begin(), words.end()})));
    return found - words.begin();
}

std::vector<Field> Field::items(std::size_t least, std::size_t most) const {
    std::vector<Field> result;
    if (const toml::array* array = Library::node(*this).as_array()) {
        check_limit(array->size(), most_items);
        for (const toml::node& item : *array) result.push_back({{node_, &item}, key_, key_region_});
    } else {
        result.push_back(*this);
    }
    if (result.size() < least) fail(fmt::format("has {} items, and needs at least {}", result.size(), least));
    if (result.size() > most) fail(fmt::format("has {} items, and may have {} at most", result.size(), most));
    return result;
}

std::vector<Field> Field::entries(std::size_t limit) const {
    const toml::table& table = Library::table(*this);
    check_limit(table.size(), limit);
    std::vector<Field> result;
    for (const auto& [key, value] : table) result.push_back(Library::entry(*this, key, value));
    std::ranges::sort(result, {}, [](const Field& entry) {
        const TextPosition begin = entry.region().begin;
        return std::pair(begin.line, begin.column);
    });
    return result;
}

void Field::allow_only(const std::vector<std::string>& keys) const {
    for (const Field& entry : entries()) {
        if (std::ranges::find(keys, entry.key()) != keys.end()) continue;
        entry.fail(fmt::format("is not a key of {}{}", key_, suggestion(entry.key(), keys)));
    }
}

std::optional<Field> Field::find(std::string_view key) const {
    const toml::table& table = Library::table(*this);
    const auto found = table.find(key);
    return found == table.end() ? std::nullopt : std::optional(Library::entry(*this, found->first, found->second));
}

Field Field::at(std::string_view key) const {
    const auto found = find(key);
    if (!found) fail(fmt::format("needs the key {}", key));
    return *found;
}

std::size_t past_string_or_comment(std::string_view text, std::size_t at) {
    const char sign = text[at];
    if (sign == '#') return std::min(text.find('\n', at), text.size());
    const std::string triple(3, sign);
    const std::string_view closer = std::string_view(triple).substr(text.substr(at, 3) == triple ? 0 : 2);
    for (at += closer.size(); at < text.size() && !text.substr(at).starts_with(closer); ++at) {
        if (sign == '"' && text[at] == '\\') ++at;
    }
    at += closer.size();
    while (at < text.size() && text[at] == sign) ++at;
    return at;
}

std::string toml_string(std::string_view text) {
    std::ostringstream stream;
    stream << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
    return stream.str();
}

std::string block_string(const std::string& text) {
    const auto control = [](unsigned char c) { return (c < 0x20 && c != '\n' && c != '\t') || c == 0x7F; };
    const bool literal =
        text.find("'''") == std::string::npos && !text.ends_with('\'') && std::ranges::none_of(text, control);
    return literal ? "'''\n" + text + "'''" : toml_string(text);
}

std::string toml_key(const std::string& key) {
    const auto is_bare = [](char c) { return is_ascii(c) && source::is_name_character(c); };
    return !key.empty() && std::ranges::all_of(key, is_bare) ? key : toml_string(key);
}

}  // namespace gridlens::scene
