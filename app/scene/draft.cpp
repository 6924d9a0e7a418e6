#include "app/scene/draft.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "app/scene/arrangement.h"
#include "app/scene/deck_format.h"
#include "app/scene/fitting.h"
#include "app/scene/host_script.h"
#include "app/scene/toml/editor.h"
#include "gpu/base/error.h"
#include "gpu/base/text.h"
#include "gpu/base/utf8.h"
#include "gpu/source/rewrite.h"
#include "gpu/source/tokens.h"

namespace gridlens::scene {
namespace {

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

TomlEntries top_entries(const Draft& draft) {
    TomlEntries entries = {{"format", std::to_string(format_version)}, {"title", toml_string(draft.title)}};
    if (draft.fragment) entries.emplace_back("fragment", "true");
    return entries;
}

TomlEntries slider_entries(const Draft& draft) {
    TomlEntries entries;
    for (const SliderDraft& slider : draft.sliders) {
        entries.emplace_back(
            slider.name, fmt::format("{{ value = {}, min = {}, max = {}{}{} }}", slider.value, slider.min, slider.max,
                                     slider.label.empty() ? "" : ", label = " + toml_string(slider.label),
                                     slider.constant ? ", constant = true" : ""));
    }
    return entries;
}

/// A value may be written as C has it, such as "0.5f" or "1 << 4".
std::string fill_toml(const BufferDraft& buffer) {
    if (buffer.image) return toml_string(buffer.image->name);
    if (buffer.values.empty()) return toml_string(fill_words.at(static_cast<std::size_t>(buffer.fill)));
    std::vector<std::string> numbers;
    for (const std::string& value : buffer.values) {
        if (trimmed(value).empty()) continue;
        try {
            numbers.push_back(number_text(evaluate(parse_expression(value, ""), {})));
        } catch (const BadInput&) {
            numbers.push_back(toml_string(value));  // reading the scene then says what is wrong
        }
    }
    return fmt::format("[{}]", fmt::join(numbers, ", "));
}

FindImage images_in(const Draft& draft) {
    return [&draft](const std::string& name, const Field& fill) {
        const auto buffer = std::ranges::find(draft.buffers, name, &BufferDraft::name);
        if (buffer == draft.buffers.end() || !buffer->image) fill.fail("names no picture that can be read");
        return *buffer->image;
    };
}

TomlEntries buffer_entries(const Draft& draft) {
    TomlEntries entries;
    for (const BufferDraft& buffer : draft.buffers) {
        const std::string fill = ", fill = " + fill_toml(buffer);
        entries.emplace_back(
            buffer.name, fmt::format("{{ shape = {}{}{} }}", list_toml(buffer.shape),
                                     buffer.fill == Fill::Unset ? "" : fill, buffer.guessed ? ", guessed = true" : ""));
    }
    return entries;
}

TomlEntries launch_entries(const LaunchDraft& launch) {
    TomlEntries entries = {
        {"kernel", toml_string(launch.kernel)}, {"grid", list_toml(launch.grid)}, {"block", list_toml(launch.block)}};
    if (!trimmed(launch.shared).empty() && trimmed(launch.shared) != "0")
        entries.emplace_back("shared", expression_toml(launch.shared));
    entries.emplace_back("args", list_toml(launch.arguments));
    return entries;
}

/// Whether the keys that both lists have come in the same order.
bool keeps_order(const TomlEntries& before, const TomlEntries& after) {
    std::vector<std::ptrdiff_t> places;
    for (const TomlEntry& entry : after) {
        const auto found = std::ranges::find(before, entry.first, &TomlEntry::first);
        if (found != before.end()) places.push_back(found - before.begin());
    }
    return std::ranges::is_sorted(places);
}

/// The tables of the launches, if they are written as [[launch]].
std::vector<Field> launch_tables(const TomlEditor& editor) {
    const Field launches = editor.root().at("launch");
    const bool has_headers = launches.kind() == Field::Kind::Array && editor.is_plain_table(launches.items()[0]);
    return has_headers ? launches.items() : std::vector<Field>();
}

/// Changes [sliders] or [buffers]. A table in any other spelling is written anew, in front of the launches.
void change_table(TomlEditor& editor, std::string_view key, const TomlEntries& before, const TomlEntries& after) {
    if (before == after) return;
    const std::optional<Field> table = editor.root().find(key);
    if (table && editor.is_plain_table(*table) && keeps_order(before, after))
        return editor.update(*table, before, after);
    if (table) editor.remove(*table);
    if (after.empty()) return;
    const std::string text = fmt::format("[{}]\n{}\n", key, entries_text(after));
    const std::vector<Field> launches = launch_tables(editor);
    launches.empty() ? editor.append(text) : editor.insert_before(launches[0], text);
}

void change_launches(TomlEditor& editor, const Draft& before, const Draft& after) {
    if (before.launches == after.launches) return;
    const std::vector<Field> tables = launch_tables(editor);
    if (tables.empty()) editor.remove(editor.root().at("launch"));
    for (std::size_t i = 0; i < std::max(tables.size(), after.launches.size()); ++i) {
        if (i >= after.launches.size()) {
            editor.remove(tables[i]);
        } else if (i < tables.size()) {
            editor.update(tables[i], launch_entries(before.launches[i]), launch_entries(after.launches[i]));
        } else {
            const std::string text = table_text("[[launch]]", launch_entries(after.launches[i]));
            tables.empty() ? editor.append(text) : editor.insert_after(tables.back(), text);
        }
    }
}

/// Gives the sliders and buffers that a part of the [host] table names their new names.
void rename_in_host(TomlEditor& editor, const Field& part, const std::map<std::string, std::string>& new_names,
                    bool is_keyed_by_buffer = false) {
    if (is_keyed_by_buffer) editor.set_key(part, source::renamed(part.key(), new_names));
    const auto has_key = [&](std::initializer_list<std::string_view> keys) {
        return !is_keyed_by_buffer && source::is_one_of(part.key(), keys);
    };
    if (part.kind() == Field::Kind::Text && !has_key({"label", "sync", "as"})) {
        const std::string text = source::renamed(part.text(), new_names);
        if (text != part.text()) editor.set_value(part, toml_string(text));
    } else if (part.kind() == Field::Kind::Array) {
        for (const Field& item : part.items()) rename_in_host(editor, item, new_names);
    } else if (part.kind() == Field::Kind::Table || part.kind() == Field::Kind::InlineTable) {
        for (const Field& entry : part.entries())
            rename_in_host(editor, entry, new_names, has_key({"pinned", "managed"}));
    }
}

/// The faults that TOML would otherwise report in its own words.
void check_draft(const Draft& draft) {
    if (draft.launches.empty()) throw BadInput("a scene needs at least one launch");
    for (const BufferDraft& buffer : draft.buffers) {
        if (buffer.image && !buffer.image->image)
            throw BadInput(fmt::format("{} needs a PNG or a JPEG file", buffer.name));
    }
    std::set<std::string> names;
    for (const TomlEntries& entries : {slider_entries(draft), buffer_entries(draft)}) {
        for (const TomlEntry& entry : entries) {
            if (!names.insert(entry.first).second) throw BadInput(fmt::format("{} names two things", entry.first));
        }
    }
}

std::vector<std::string> texts_of(const std::vector<Expression>& expressions, std::size_t count = SIZE_MAX) {
    std::vector<std::string> texts(std::min(count, expressions.size()));
    for (std::size_t i = 0; i < texts.size(); ++i) texts[i] = expressions[i].text;
    return texts;
}

}  // namespace

Draft draft_of(const Scene& scene) {
    Draft draft = {.title = scene.title, .fragment = scene.fragment};
    const Field root = parse_toml(scene.text, scene.name, "the scene");
    for (const Slider& slider : scene.sliders) {
        const std::optional<Field> label = root.at("sliders").at(slider.name).find("label");
        draft.sliders.push_back(
            {slider.name, slider.value, slider.min, slider.max, label ? label->text() : "", slider.constant});
    }
    for (const BufferSpec& buffer : scene.buffers) {
        std::vector<std::string> values(buffer.values.size());
        std::ranges::transform(buffer.values, values.begin(), number_text);
        draft.buffers.push_back(
            {buffer.name, texts_of(buffer.shape), buffer.fill, buffer.guessed, std::move(values), buffer.image});
    }
    for (const LaunchSpec& launch : scene.launches) {
        draft.launches.push_back({launch.kernel, texts_of(launch.grid, launch.dimensions),
                                  texts_of(launch.block, launch.dimensions), launch.shared.text,
                                  texts_of(launch.arguments)});
    }
    return draft;
}

void set_fill(BufferDraft& buffer, Fill fill) {
    buffer.fill = fill;
    buffer.values.clear();
    buffer.image.reset();
}

void set_fill(BufferDraft& buffer, std::vector<std::string> values) {
    set_fill(buffer, Fill::Zeros);
    buffer.values = std::move(values);
}

void set_fill(BufferDraft& buffer, ImageFill image) {
    set_fill(buffer, Fill::Zeros);
    buffer.image = std::move(image);
    if (buffer.shape.size() != 2) return;
    const std::string row = buffer.shape[1];
    const std::vector<source::Token> tokens = source::code_tokens(row);
    if (tokens.size() != 3 || tokens[1].text != "*") return;
    for (const std::size_t at : {2U, 0U}) {
        if (!source::is_one_of(tokens[at].text, {"3", "4"})) continue;
        buffer.shape = {buffer.shape[0], std::string(tokens[2 - at].text), std::string(tokens[at].text)};
        return;
    }
}

SourceCode source_code_of(const Scene& scene, const std::filesystem::path& path) {
    return {scene.source_name, scene.code,    scene.part.number == 0 ? path : std::filesystem::path(),
            scene.folder,      scene.headers, scene.include_folders,
            scene.defines,     scene.part};
}

Scene scene_around(const SourceCode& code) {
    return {.name = code.name,
            .source_name = code.name,
            .code = normalized_text(code.text),
            .folder = code.folder,
            .headers = code.headers,
            .include_folders = code.include_folders,
            .defines = code.defines,
            .part = code.part};
}

Scene scene_of(const Draft& draft, const SourceCode& code) {
    check_draft(draft);
    Scene scene = scene_around(code);
    if (!code.path.empty()) {
        scene.source_path = code.path;
        scene.source_name = code.path.filename().string();
    }
    TomlEntries top = top_entries(draft);
    top.push_back(code.path.empty() ? TomlEntry("code", block_string(scene.code))
                                    : TomlEntry("source", toml_string(normalized_text(scene.source_name))));
    scene.text = entries_text(top) + table_text("[sliders]", slider_entries(draft)) +
                 table_text("[buffers]", buffer_entries(draft));
    for (const LaunchDraft& launch : draft.launches) scene.text += table_text("[[launch]]", launch_entries(launch));
    scene.name = "the setup of " + scene.source_name;
    read_arrangement(parse_toml(scene.text, scene.name, "the scene"), scene, images_in(draft));
    scene.deck.current.state = initial_state(scene);
    return scene;
}

Scene with_draft(const Scene& scene, const Draft& draft) {
    check_draft(draft);
    const Draft before = draft_of(scene);
    TomlEditor editor(scene.text, scene.name, "the scene");
    editor.update(editor.root(), top_entries(before), top_entries(draft));
    change_table(editor, "sliders", slider_entries(before), slider_entries(draft));
    change_table(editor, "buffers", buffer_entries(before), buffer_entries(draft));
    change_launches(editor, before, draft);
    if (const auto host = editor.root().find("host")) rename_in_host(editor, *host, draft.new_names);
    remove_deck(editor);  // which may name what has gone; saving writes it anew
    if (const auto pictures = editor.root().find("pictures")) editor.remove(*pictures);  // and these too

    Scene result = scene;
    result.text = editor.text();
    result.proposed = false;
    result.remarks.clear();
    result.stated.clear();
    const Field changed = parse_toml(result.text, scene.name, "the scene");
    read_arrangement(changed, result, images_in(draft));
    if (scene.host) result.host = read_host(changed, result);
    Scene old = scene;
    rename_in_deck(old, draft.new_names);
    result.deck = fitted_deck(old, result, old.deck);
    return result;
}

}  // namespace gridlens::scene
