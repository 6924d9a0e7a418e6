#include "app/scene/toml_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/scene/limits.h"
#include "app/scene/scene.h"
#include "gpu/base/error.h"
#include "gpu/base/lookalikes.h"
#include "gpu/base/text.h"

namespace gridlens::scene {
namespace {

[[noreturn]] void refuse_nesting(const std::string& name, std::ptrdiff_t line) {
    throw Unsupported(
        fmt::format("{}:{}: this nests more than {} deep, which is Gridlens's limit", name, line, deepest_toml));
}

/// The place after the string or the comment that starts at `at`.
std::size_t past_free_text(std::string_view text, std::size_t at) {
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

/// The parser limits brackets but not the dots of a key, each of which costs it stack.
void limit_dotted_keys(std::string_view text, const std::string& name) {
    std::size_t dots = 0;
    for (std::size_t at = 0; (at = text.find_first_of(".,\n#'\"", at)) != std::string_view::npos;) {
        const char sign = text[at];
        dots = sign == '.' ? dots + 1 : sign == ',' || sign == '\n' ? 0 : dots;
        if (dots > deepest_toml) refuse_nesting(name, std::ranges::count(text.substr(0, at), '\n') + 1);
        at = sign == '#' || sign == '\'' || sign == '"' ? past_free_text(text, at) : at + 1;
    }
}

}  // namespace

toml::table parse_toml(std::string_view text, const std::string& name) {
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

std::string Field::place() const {
    const toml::source_region& region = node_->source();
    return fmt::format("{}:{}", region.path ? *region.path : "scene", region.begin.line);
}

void Field::fail(std::string_view what) const { throw BadInput(fmt::format("{}: {} {}", place(), key_, what)); }

void Field::check_limit(std::size_t count, std::size_t most) const {
    if (count <= most) return;
    throw Unsupported(
        fmt::format("{}: {} has {} items, and Gridlens's limit is {}", place(), key_, grouped(count), grouped(most)));
}

i64 Field::integer(i64 least, i64 most) const {
    if (!node_->is_integer()) fail("must be a whole number");
    const i64 value = node_->as_integer()->get();
    if (value < least || value > most) fail(fmt::format("must be from {} to {}, not {}", least, most, value));
    return value;
}

double Field::real() const {
    if (node_->is_integer()) return static_cast<double>(integer());
    if (!node_->is_floating_point() || !std::isfinite(node_->as_floating_point()->get())) fail("must be a number");
    return node_->as_floating_point()->get();
}

bool Field::boolean() const {
    if (!node_->is_boolean()) fail("must be true or false");
    return node_->as_boolean()->get();
}

std::string Field::text() const {
    if (!node_->is_string()) fail("must be text in quotes");
    return node_->as_string()->get();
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
    if (const toml::array* array = node_->as_array()) {
        check_limit(array->size(), most_items);
        for (const toml::node& item : *array) result.emplace_back(item, key_);
    } else {
        result.push_back(*this);
    }
    if (result.size() < least) fail(fmt::format("has {} items, and needs at least {}", result.size(), least));
    if (result.size() > most) fail(fmt::format("has {} items, and may have {} at most", result.size(), most));
    return result;
}

const toml::table& Field::table() const {
    if (!node_->is_table()) fail("must be a table, such as { key = value }");
    return *node_->as_table();
}

std::vector<Field> Field::entries(std::size_t limit) const {
    check_limit(table().size(), limit);
    std::vector<Field> result;
    for (const auto& [key, value] : table()) result.emplace_back(value, std::string(key.str()));
    std::ranges::sort(result,
                      [](const Field& a, const Field& b) { return a.node().source().begin < b.node().source().begin; });
    return result;
}

void Field::allow_only(const std::vector<std::string>& keys) const {
    for (const Field& entry : entries()) {
        if (std::ranges::find(keys, entry.key()) != keys.end()) continue;
        entry.fail(fmt::format("is not a key of {}{}", key_, suggestion(entry.key(), keys)));
    }
}

std::optional<Field> Field::find(std::string_view key) const {
    const toml::node* value = table().get(key);
    if (value == nullptr) return std::nullopt;
    return Field(*value, std::string(key));
}

Field Field::at(std::string_view key) const {
    const auto found = find(key);
    if (!found) fail(fmt::format("needs the key {}", key));
    return *found;
}

}  // namespace gridlens::scene
