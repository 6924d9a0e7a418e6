#include "app/scene/toml/editor.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "gpu/base/text.h"
#include "gpu/base/utf8.h"

namespace gridlens::scene {
namespace {

/// Whether headers or dotted keys make up the field, so that its parts have lines of their own.
bool is_spread(const Field& field) {
    if (field.kind() != Field::Kind::Array) return field.kind() == Field::Kind::Table;
    const std::vector<Field> items = field.items();
    return !items.empty() && items[0].kind() == Field::Kind::Table;
}

/// The first and the last line of each header and each `key = value` of the field.
std::map<u32, u32> statements_of(const Field& field) {
    const TextRegion region = field.region();
    if (!is_spread(field)) return {{region.begin.line, region.end.line}};
    std::map<u32, u32> last_lines;
    for (const Field& part : field.kind() == Field::Kind::Array ? field.items() : field.entries())
        last_lines.merge(statements_of(part));
    last_lines.try_emplace(region.begin.line, region.begin.line);
    return last_lines;
}

bool has_key(const TomlEntries& entries, const std::string& key) {
    return std::ranges::find(entries, key, &TomlEntry::first) != entries.end();
}

}  // namespace

std::string entries_text(const TomlEntries& entries) {
    std::string text;
    for (const auto& [key, value] : entries) text += fmt::format("{} = {}\n", toml_key(key), value);
    return text;
}

std::string inline_table_text(const TomlEntries& entries) {
    std::string text;
    for (const auto& [key, value] : entries)
        text += fmt::format("{} {} = {}", text.empty() ? "" : ",", toml_key(key), value);
    return '{' + text + " }";
}

std::string table_text(std::string_view header, const TomlEntries& entries) {
    return entries.empty() ? "" : fmt::format("\n{}\n{}", header, entries_text(entries));
}

TomlEditor::TomlEditor(std::string text, const std::string& name, std::string what)
    : text_(std::move(text)), root_(parse_toml(text_, name, std::move(what))), line_starts_{0} {
    if (!text_.ends_with('\n')) text_ += '\n';
    for (std::size_t at = 0; at < text_.size();) line_starts_.push_back(at = text_.find('\n', at) + 1);
}

std::size_t TomlEditor::line_start(u32 line) const { return line_starts_.at(line - 1); }

std::size_t TomlEditor::offset_of(TextPosition position) const {
    std::size_t at = line_start(position.line);
    for (u32 column = 1; column < position.column; ++column) at = character_end(text_, at);
    return at;
}

std::string TomlEditor::comments_between(std::size_t begin, std::size_t end) const {
    std::string comments;
    const std::string_view text = std::string_view(text_).substr(begin, end - begin);
    for (std::size_t at = 0; (at = text.find_first_of("#'\"", at)) != std::string_view::npos;) {
        const std::size_t start = std::exchange(at, past_string_or_comment(text, at));
        if (text[start] == '#') comments.append(text.substr(start, at - start)) += '\n';
    }
    return comments;
}

bool TomlEditor::is_plain_table(const Field& field) const {
    const std::string_view line = std::string_view(text_).substr(line_start(field.region().begin.line));
    return field.kind() == Field::Kind::Table && trimmed(line).starts_with('[') &&
           std::ranges::none_of(field.entries(), is_spread);
}

void TomlEditor::insert_below(u32 line, std::string lines) {
    changes_.push_back({line_start(line + 1), line_start(line + 1), std::move(lines), true});
}

void TomlEditor::set_key(const Field& field, const std::string& key) {
    const TextRegion region = field.key_region();
    if (key != field.key()) changes_.push_back({offset_of(region.begin), offset_of(region.end), toml_key(key)});
}

void TomlEditor::set_value(const Field& field, std::string value) {
    const std::size_t begin = offset_of(field.region().begin), end = offset_of(field.region().end);
    if (std::string comments = comments_between(begin, end); !comments.empty())
        insert_before(field, std::move(comments));
    changes_.push_back({begin, end, std::move(value)});
}

void TomlEditor::remove(const Field& field) {
    for (const auto& [first, last] : statements_of(field)) {
        const std::size_t begin = line_start(first), end = line_start(last + 1);
        changes_.push_back({begin, end, comments_between(begin, end)});
    }
}

void TomlEditor::insert_before(const Field& field, std::string lines) {
    const std::size_t start = line_start(field.region().begin.line);
    changes_.push_back({start, start, std::move(lines)});
}

void TomlEditor::insert_after(const Field& field, std::string lines) {
    insert_below(statements_of(field).rbegin()->second, std::move(lines));
}

void TomlEditor::append(std::string lines) { changes_.push_back({text_.size(), text_.size(), std::move(lines)}); }

void TomlEditor::update(const Field& table, const TomlEntries& before, const TomlEntries& after) {
    // The line that a new entry goes below. The root has no key and no header.
    u32 last_line = table.key_region().begin.line == 0 ? 0 : table.region().begin.line;
    std::set<std::string> kept;
    const auto is_behind = [&](const TomlEntry& old) { return kept.contains(old.first) || !has_key(after, old.first); };
    for (std::size_t at = 0; at < after.size(); ++at) {
        const auto& [key, value] = after[at];
        std::optional<Field> field = table.find(key);
        if (!field && at < before.size() && !has_key(after, before[at].first) &&
            std::ranges::all_of(std::span(before).first(at), is_behind)) {
            field = table.find(before[at].first);
            if (field && field->region().begin.line < last_line) field.reset();
        }
        if (!field) {
            if (std::ranges::count(before, after[at]) == 0) insert_below(last_line, entries_text({after[at]}));
            continue;
        }
        kept.insert(field->key());
        last_line = std::max(last_line, field->region().end.line);
        set_key(*field, key);
        if (std::ranges::count(before, TomlEntry(field->key(), value)) == 0) set_value(*field, value);
    }
    for (const TomlEntry& entry : before) {
        if (const auto field = table.find(entry.first); field && !kept.contains(entry.first)) remove(*field);
    }
}

std::string TomlEditor::text() const {
    std::vector<Change> changes = changes_;
    std::ranges::stable_sort(
        changes, {}, [](const Change& change) { return std::tuple(change.begin, change.end, !change.follows_line); });
    std::string text;
    std::size_t done = 0;
    for (const Change& change : changes) {
        text.append(text_, done, change.begin - done).append(change.text);
        done = change.end;
    }
    return text.append(text_, done);
}

}  // namespace gridlens::scene
