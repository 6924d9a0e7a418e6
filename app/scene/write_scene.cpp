#include "app/scene/write_scene.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/scene/carried_images.h"
#include "app/scene/deck_format.h"

namespace gridlens::scene {
namespace {

std::string inline_text(const Field& field);

/// The table's entries in the order of the file, without comments.
TomlEntries inline_entries(const Field& table) {
    TomlEntries entries;
    for (const Field& entry : table.entries()) entries.emplace_back(entry.key(), inline_text(entry));
    return entries;
}

std::string inline_text(const Field& field) {
    if (field.kind() == Field::Kind::Table || field.kind() == Field::Kind::InlineTable)
        return inline_table_text(inline_entries(field));
    if (field.kind() == Field::Kind::Text) return toml_string(field.text());
    if (field.kind() == Field::Kind::Boolean) return fmt::format("{}", field.boolean());
    if (field.kind() == Field::Kind::Integer) return std::to_string(field.integer());
    if (field.kind() == Field::Kind::Real) return fmt::format("{:.17e}", field.real());
    std::vector<std::string> items;
    for (const Field& item : field.items()) items.push_back(inline_text(item));
    return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string defines_text(const Defines& defines) {
    std::string text = defines.empty() ? "" : "\n[defines]\n";
    for (const auto& [name, value] : defines) text += fmt::format("{} = {}\n", toml_key(name), toml_string(value));
    return text;
}

}  // namespace

std::string headers_text(const Headers& headers) {
    std::string text = headers.empty() ? "" : "\n[headers]\n";
    for (const auto& [name, header] : headers)
        text += fmt::format("{} = {}\n", toml_string(name), block_string(header));
    return text;
}

std::string plain_scene_text(const Scene& scene, const Deck& deck) {
    TomlEditor editor(scene.text, scene.title, "the scene");
    const std::string images = carry_images(editor, scene, true);
    const Field root = parse_toml(editor.text(), scene.title, "the scene");
    std::string text = fmt::format("format = {}\ntitle = {}\n{}code = {}\n", format_version, toml_string(scene.title),
                                   scene.fragment ? "fragment = true\n" : "", block_string(scene.code));
    for (const char* key : {"sliders", "switches", "buffers", "host"}) {
        if (const auto field = root.find(key))
            text += fmt::format("\n[{}]\n{}", key, entries_text(inline_entries(*field)));
    }
    for (const Field& launch : root.at("launch").items()) text += table_text("[[launch]]", inline_entries(launch));
    return text + defines_text(scene.defines) + headers_text(scene.headers) + deck_text(deck, scene) + images;
}

std::string edited_scene_text(const Scene& scene, const Deck& deck, Destination destination, const Headers& headers) {
    const bool holds_code = destination != Destination::SameFolder;
    const bool has_file = !scene.source_path.empty();
    TomlEditor editor(scene.text, scene.title, "the scene");
    remove_deck(editor);
    const std::string images = carry_images(editor, scene, destination == Destination::Embedded);
    for (const char* key : {"defines", "headers"}) {
        if (const auto table = editor.root().find(key)) editor.remove(*table);
    }
    const std::optional<Field> source = editor.root().find(has_file ? "source" : "code");
    if (source && (has_file ? holds_code : source->text() != scene.code)) {
        editor.set_key(*source, "code");
        editor.set_value(*source, block_string(scene.code));
    }
    std::string text = editor.text();
    text.erase(text.find_last_not_of('\n') + 2);

    return text + defines_text(scene.defines) + headers_text(holds_code ? headers : scene.headers) +
           deck_text(deck, scene) + images;
}

}  // namespace gridlens::scene
