// Saving edits the scene's own text, so that what its author wrote, comments included, stays as it is.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "app/scene/deck_format.h"
#include "app/scene/scene_format.h"
#include "app/scene/standalone.h"
#include "gpu/base/text.h"

namespace gridlens::scene {
namespace {

std::string inline_text(const Field& field);

/// Each as `key = value`, in the order of the file.
std::vector<std::string> entry_texts(const Field& table) {
    std::vector<std::string> texts;
    for (const Field& entry : table.entries()) texts.push_back(fmt::format("{} = {}", entry.key(), inline_text(entry)));
    return texts;
}

std::string inline_text(const Field& field) {
    const toml::node& node = field.node();
    if (node.is_table()) return fmt::format("{{ {} }}", fmt::join(entry_texts(field), ", "));
    if (node.is_string()) return toml_string(field.text());
    if (node.is_boolean()) return fmt::format("{}", field.boolean());
    if (node.is_integer()) return std::to_string(field.integer());
    if (node.is_floating_point()) return fmt::format("{:.17e}", field.real());
    std::vector<std::string> items;
    for (const Field& item : field.items()) items.push_back(inline_text(item));
    return fmt::format("[{}]", fmt::join(items, ", "));
}

}  // namespace

std::string headers_text(const Headers& headers) {
    std::string text = headers.empty() ? "" : "\n[headers]\n";
    for (const auto& [name, header] : headers)
        text += fmt::format("{} = {}\n", toml_string(name), block_string(header));
    return text;
}

std::string slide_scene_text(const Scene& scene, const Slide& slide) {
    const toml::table table = parse_toml(scene.text, scene.title);
    const Field root(table, "the scene");
    std::string text = fmt::format("format = {}\ntitle = {}\n{}code = {}\n", format_version, toml_string(scene.title),
                                   scene.fragment ? "fragment = true\n" : "", block_string(scene.code));
    const auto add = [&text](const std::string& heading, const Field& field) {
        text += fmt::format("\n{}\n{}\n", heading, fmt::join(entry_texts(field), "\n"));
    };
    for (const char* key : {"sliders", "switches", "buffers", "host"}) {
        if (const auto field = root.find(key)) add(fmt::format("[{}]", key), *field);
    }
    for (const Field& launch : root.at("launch").items()) add("[[launch]]", launch);
    return text + headers_text(scene.headers) + deck_text({slide}, scene);
}

void add_lines(const toml::node& node, std::set<u32>& lines) {
    lines.insert(node.source().begin.line);
    const toml::table* table = node.as_table();
    const toml::array* array = node.as_array();
    if (table != nullptr && !table->is_inline()) {
        for (const auto& entry : *table) add_lines(entry.second, lines);
    } else if (array != nullptr && array->is_array_of_tables() && !array->front().as_table()->is_inline()) {
        for (const toml::node& item : *array) add_lines(item, lines);
    } else {
        for (u32 line = node.source().begin.line; line <= node.source().end.line; ++line) lines.insert(line);
    }
}

std::string block_string(const std::string& text) {
    const auto control = [](unsigned char c) { return (c < 0x20 && c != '\n' && c != '\t') || c == 0x7F; };
    const bool literal =
        text.find("'''") == std::string::npos && !text.ends_with('\'') && std::ranges::none_of(text, control);
    return literal ? "'''\n" + text + "'''" : toml_string(text);
}

std::string scene_text(const Scene& scene, const Deck& deck, Destination destination, const Headers& local_headers) {
    Headers headers = scene.headers;
    headers.insert(local_headers.begin(), local_headers.end());
    return scene.launch_list->text(scene, deck, destination, headers);
}

std::string edited_scene_text(const Scene& scene, const Deck& deck, bool holds_code, const Headers& headers) {
    const toml::table root = parse_toml(scene.text, scene.title);
    const bool has_file = !scene.source_path.empty();

    std::set<u32> dropped;
    for (const char* key : {"state", "pin", "presenter", "headers"}) {
        if (const toml::node* node = root.get(key)) add_lines(*node, dropped);
    }
    u32 source_line = 0;
    const toml::node* source = root.get(has_file ? "source" : "code");
    if (source != nullptr && (has_file ? holds_code : source->value_or(std::string()) != scene.code)) {
        add_lines(*source, dropped);
        source_line = source->source().begin.line;
    }
    std::string text;
    u32 number = 0;
    for (const std::string& line : split(scene.text, '\n')) {
        if (++number == source_line) text += fmt::format("code = {}\n", block_string(scene.code));
        if (!dropped.contains(number)) text += line + '\n';
    }
    text.erase(text.find_last_not_of('\n') + 2);

    return text + headers_text(headers) + deck_text(deck, scene);
}

}  // namespace gridlens::scene
