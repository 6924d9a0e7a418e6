#include "app/scene/draft.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/scene/deck_format.h"
#include "app/scene/fitting.h"
#include "app/scene/host_texts.h"
#include "app/scene/scene_format.h"
#include "gpu/base/encoding.h"
#include "gpu/base/error.h"
#include "gpu/base/text.h"

namespace gridlens::scene {
namespace {

/// A key, and its value as TOML.
using Entry = std::pair<std::string, std::string>;
using Entries = std::vector<Entry>;

std::string expression_toml(std::string_view expression) {
    const std::string_view text = trimmed(expression);
    const bool number = !text.empty() && text.size() < 10 && (text[0] != '0' || text.size() == 1) &&
                        text.find_first_not_of("0123456789") == std::string_view::npos;
    return number ? std::string(text) : toml_string(text);
}

std::string list_toml(std::vector<std::string> expressions) {
    for (std::string& expression : expressions) expression = expression_toml(expression);
    return fmt::format("[{}]", fmt::join(expressions, ", "));
}

Entries top_entries(const Draft& draft) {
    Entries entries = {{"title", toml_string(draft.title)}};
    if (draft.fragment) entries.emplace_back("fragment", "true");
    return entries;
}

Entries slider_entries(const Draft& draft) {
    Entries entries;
    for (const SliderDraft& slider : draft.sliders) {
        entries.emplace_back(slider.name,
                             fmt::format("{{ value = {}, min = {}, max = {}{} }}", slider.value, slider.min, slider.max,
                                         slider.label.empty() ? "" : ", label = " + toml_string(slider.label)));
    }
    return entries;
}

Entries buffer_entries(const Draft& draft) {
    Entries entries;
    for (const BufferDraft& buffer : draft.buffers) {
        const std::string fill = fmt::format(", fill = \"{}\"", fill_words.at(static_cast<std::size_t>(buffer.fill)));
        entries.emplace_back(
            buffer.name, fmt::format("{{ shape = {}{}{} }}", list_toml(buffer.shape),
                                     buffer.fill == Fill::Unset ? "" : fill, buffer.guessed ? ", guessed = true" : ""));
    }
    return entries;
}

Entries launch_entries(const LaunchDraft& launch) {
    Entries entries = {
        {"kernel", toml_string(launch.kernel)}, {"grid", list_toml(launch.grid)}, {"block", list_toml(launch.block)}};
    if (!trimmed(launch.shared).empty() && trimmed(launch.shared) != "0")
        entries.emplace_back("shared", expression_toml(launch.shared));
    entries.emplace_back("args", list_toml(launch.arguments));
    return entries;
}

std::string entry_line(const Entry& entry) {
    const auto bare = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    const auto& [key, value] = entry;
    return fmt::format("{} = {}", !key.empty() && std::ranges::all_of(key, bare) ? key : toml_string(key), value);
}

std::string table_text(std::string_view header, const Entries& entries) {
    std::string text = entries.empty() ? "" : fmt::format("\n{}\n", header);
    for (const Entry& entry : entries) text += entry_line(entry) + '\n';
    return text;
}

/// Changes to a TOML text, by the numbers that its lines had at first.
class LineEdits {
public:
    explicit LineEdits(const std::string& text) : lines_(split(text, '\n')), added_(lines_.size() + 1) {}

    void drop(const toml::node* node) {
        if (node != nullptr) add_lines(*node, dropped_);
    }
    /// After the line `line`; 0 is the start.
    void add(u32 line, const std::string& text) { added_.at(line) += text; }
    u32 end() const { return static_cast<u32>(lines_.size()); }

    /// Whether each entry has lines of its own, under a header.
    bool is_plain(const toml::node* node) const {
        const toml::table* table = node != nullptr ? node->as_table() : nullptr;
        if (table == nullptr || table->is_inline()) return false;
        const auto nested = [](const auto& entry) {
            return entry.second.is_table() && !entry.second.as_table()->is_inline();
        };
        return trimmed(lines_.at(node->source().begin.line - 1)).starts_with('[') &&
               std::none_of(table->begin(), table->end(), nested);
    }

    /// Makes a table that has `before` have `after`. A new first entry goes after the line `top`.
    void change(const toml::table& table, u32 top, const Entries& before, const Entries& after) {
        const auto has = [](const Entries& entries, const std::string& key) {
            return std::ranges::find(entries, key, &Entry::first) != entries.end();
        };
        for (const Entry& entry : before) {
            if (!has(after, entry.first)) drop(table.get(entry.first));
        }
        for (std::size_t i = 0; i < after.size(); ++i) {
            const toml::node* node = table.get(after[i].first);
            const bool renamed = node == nullptr && i < before.size() && !has(after, before[i].first);
            if (renamed) node = table.get(before[i].first);
            if (node != nullptr) top = std::max(top, node->source().end.line);
            if (std::ranges::find(before, after[i]) != before.end()) continue;
            drop(node);
            add(top, entry_line(after[i]) + (node != nullptr ? rest_of_line(*node) : "") + '\n');
        }
    }

    std::string text() const {
        std::string text = added_[0];
        for (u32 line = 1; line <= end(); ++line)
            text += (dropped_.contains(line) ? "" : lines_[line - 1] + '\n') + added_[line];
        return text;
    }

private:
    /// The comment after a value. Columns count characters, not bytes.
    std::string rest_of_line(const toml::node& node) const {
        const toml::source_position end = node.source().end;
        const std::u32string line = decode_utf8(lines_.at(end.line - 1));
        std::string rest;
        for (std::size_t at = end.column - 1; at < line.size(); ++at) rest += encode_utf8(line[at]);
        return trimmed(rest).starts_with('#') ? rest : "";
    }

    std::vector<std::string> lines_, added_;
    std::set<u32> dropped_;
};

u32 last_line(const toml::node& node) {
    std::set<u32> lines;
    add_lines(node, lines);
    return *lines.rbegin();
}

void change_launches(LineEdits& edits, const toml::node& node, const Draft& before, const Draft& after) {
    const toml::array* tables = node.as_array();
    const bool plain = tables != nullptr && edits.is_plain(&tables->front());
    if (!plain) edits.drop(&node);
    const std::size_t kept = plain ? tables->size() : 0;
    for (std::size_t i = 0; i < std::max(kept, after.launches.size()); ++i) {
        if (i >= after.launches.size()) {
            edits.drop(tables->get(i));
        } else if (i >= kept) {
            edits.add(plain ? last_line(node) : edits.end(),
                      table_text("[[launch]]", launch_entries(after.launches[i])));
        } else {
            const toml::table& table = *tables->get(i)->as_table();
            edits.change(table, table.source().begin.line, launch_entries(before.launches[i]),
                         launch_entries(after.launches[i]));
        }
    }
}

/// The faults that TOML would otherwise report in its own words.
void check_draft(const Draft& draft) {
    if (draft.launches.empty()) throw BadInput("a scene needs at least one launch");
    std::set<std::string> names;
    for (const Entries& entries : {slider_entries(draft), buffer_entries(draft)}) {
        for (const Entry& entry : entries) {
            if (!names.insert(entry.first).second) throw BadInput(fmt::format("{} names two things", entry.first));
        }
    }
}

std::vector<std::string> texts_of(const std::vector<Expression>& expressions, std::size_t count) {
    std::vector<std::string> texts(std::min(count, expressions.size()));
    for (std::size_t i = 0; i < texts.size(); ++i) texts[i] = expressions[i].text;
    return texts;
}

}  // namespace

Draft draft_of(const Scene& scene) {
    Draft draft = {.title = scene.title, .fragment = scene.fragment};
    const toml::table root = parse_toml(scene.text, scene.name);
    draft.host_texts = host_texts_of(root);
    for (const Slider& slider : scene.sliders) {
        draft.sliders.push_back({slider.name, slider.value, slider.min, slider.max,
                                 root["sliders"][slider.name]["label"].value_or(std::string())});
    }
    for (const BufferSpec& buffer : scene.buffers)
        draft.buffers.push_back({buffer.name, texts_of(buffer.shape, SIZE_MAX), buffer.fill, buffer.guessed});
    for (const LaunchSpec& launch : scene.launches) {
        draft.launches.push_back({launch.kernel, texts_of(launch.grid, launch.dimensions),
                                  texts_of(launch.block, launch.dimensions), launch.shared.text,
                                  texts_of(launch.arguments, SIZE_MAX)});
    }
    return draft;
}

Scene scene_of(const Draft& draft, const Code& code) {
    check_draft(draft);
    Scene scene = {.name = code.name, .source_name = code.name, .code = utf8_text(code.text), .folder = code.folder};
    scene.text = fmt::format("format = {}\n", format_version);
    for (const Entry& entry : top_entries(draft)) scene.text += entry_line(entry) + '\n';
    if (!code.path.empty()) {
        scene.source_path = std::filesystem::absolute(code.path);
        scene.source_name = code.path.filename().string();
    }
    scene.text += entry_line(code.path.empty() ? Entry("code", block_string(scene.code))
                                               : Entry("source", toml_string(utf8_text(scene.source_name))));
    scene.text +=
        '\n' + table_text("[sliders]", slider_entries(draft)) + table_text("[buffers]", buffer_entries(draft));
    for (const LaunchDraft& launch : draft.launches) scene.text += table_text("[[launch]]", launch_entries(launch));
    scene.name = "the setup of " + scene.source_name;
    const toml::table root = parse_toml(scene.text, scene.name);
    read_arrangement(Field(root, "the scene"), scene);
    scene.deck.current.state = initial_state(scene);
    return scene;
}

Scene with_draft(const Scene& scene, const Draft& draft) {
    check_draft(draft);
    const Draft before = draft_of(scene);
    const std::string renamed = with_host_texts(scene.text, parse_toml(scene.text, scene.name), draft.host_texts);
    const toml::table root = parse_toml(renamed, scene.name);
    LineEdits edits(renamed);
    const toml::node* format = root.get("format");
    edits.change(root, format != nullptr ? format->source().end.line : 0, top_entries(before), top_entries(draft));
    // New tables go in front of the launches' if there is such a place.
    const toml::node& launches = *root.get("launch");
    const bool headed = launches.is_array() && edits.is_plain(&launches.as_array()->front());
    const u32 room = headed ? launches.source().begin.line - 1 : edits.end();
    for (const auto& [key, entries] : {std::pair("sliders", &slider_entries), {"buffers", &buffer_entries}}) {
        const toml::node* table = root.get(key);
        if (entries(before) == entries(draft)) continue;
        if (edits.is_plain(table)) {
            edits.change(*table->as_table(), table->source().begin.line, entries(before), entries(draft));
            continue;
        }
        edits.drop(table);
        const std::string text = table_text(fmt::format("[{}]", key), entries(draft));
        if (!text.empty()) edits.add(room, text.substr(1) + '\n');
    }
    if (before.launches != draft.launches) change_launches(edits, launches, before, draft);
    // They may name what has gone. scene_text() writes them from the deck.
    for (const char* key : {"state", "pin", "presenter"}) edits.drop(root.get(key));

    Scene result = scene;
    result.text = edits.text();
    result.proposed = false;
    result.remarks.clear();
    result.stated.clear();
    const toml::table changed = parse_toml(result.text, scene.name);
    read_arrangement(Field(changed, "the scene"), result);
    if (scene.host) result.host = read_host(Field(changed, "the scene"), result);
    Scene old = scene;
    rename_in_deck(old, draft.old_names);
    result.deck = fitted_deck(old, result, old.deck);
    return result;
}

}  // namespace gridlens::scene
