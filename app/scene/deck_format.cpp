#include "app/scene/deck_format.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "app/scene/prose.h"

namespace gridlens::scene {
namespace {

constexpr i64 most_together = 64;

/// One key of a table, bound to the variable that it stands for. One list of keys serves for reading and for writing.
struct Key {
    std::string name;
    std::string value;  ///< the variable as TOML; empty where the key is left out
    std::function<void(const Field&)> read;
    bool is_required = false;
};
using Keys = std::vector<Key>;

void read_keys(const Field& table, const Keys& keys) {
    table.allow_only(names_of(keys));
    for (const Key& key : keys) {
        if (key.is_required || table.find(key.name)) key.read(table.at(key.name));
    }
}

TomlEntries written_entries(const Keys& keys) {
    TomlEntries entries;
    for (const Key& key : keys) {
        if (!key.value.empty()) entries.emplace_back(key.name, key.value);
    }
    return entries;
}

Key inline_table_key(std::string name, const Keys& keys) {
    const TomlEntries entries = written_entries(keys);
    return {std::move(name), entries.empty() ? "" : inline_table_text(entries),
            [keys](const Field& table) { read_keys(table, keys); }};
}

/// The key is left out when the number is the least that it may be.
template <std::integral Integer>
Key number_key(std::string name, Integer& number, i64 least, i64 most) {
    return {std::move(name), std::cmp_equal(number, least) ? "" : std::to_string(number),
            [=, &number](const Field& field) { number = static_cast<Integer>(field.integer(least, most)); }};
}

template <std::integral Integer>
Key number_key(std::string name, std::optional<Integer>& number, i64 least, i64 most) {
    return {std::move(name), number ? std::to_string(*number) : "",
            [=, &number](const Field& field) { number = static_cast<Integer>(field.integer(least, most)); }};
}

Key flag_key(std::string name, bool& flag) {
    return {std::move(name), flag ? "true" : "", [&flag](const Field& field) { flag = field.boolean(); }};
}

template <class Enum>
Key word_key(std::string name, std::span<const std::string_view> words, Enum& choice, Enum usual) {
    return {std::move(name), choice == usual ? "" : toml_string(words[static_cast<std::size_t>(choice)]),
            [words, &choice](const Field& field) { choice = static_cast<Enum>(field.choice(words)); }};
}

using TextReader = std::function<std::string(const Field&)>;

Key text_key(std::string name, std::string& text, const TextReader& read = &Field::text, bool is_required = false) {
    const std::string value = text.find('\n') != std::string::npos ? block_string(text) : toml_string(text);
    return {std::move(name), text.empty() && !is_required ? "" : value,
            [read, &text](const Field& field) { text = read(field); }, is_required};
}

Dim3 read_dim3(const Field& field, u32 rest) {
    Dim3 result = {rest, rest, rest};
    int axis = 0;
    for (const Field& item : field.items(1, 3)) result[axis++] = static_cast<u32>(item.integer(0, UINT32_MAX));
    return result;
}

std::string dim3_text(Dim3 value) { return fmt::format("[{}, {}, {}]", value.x, value.y, value.z); }

/// A thread needs its block, and an array its element.
void require_whole_selection(const Field& table) {
    if (table.find("thread")) table.at("block");
    if (table.find("array")) table.at("element");
}

Camera read_camera(const Field& field) {
    field.allow_only({"x", "y", "width", "height", "wrap", "fold"});
    Camera camera = {field.at("x").real(), field.at("y").real(), field.at("width").real(), field.at("height").real()};
    constexpr double far = 1e12;
    const bool sized = std::min(camera.width, camera.height) >= 0.01 && std::max(camera.width, camera.height) < far;
    if (!sized || std::abs(camera.x) > far || std::abs(camera.y) > far) field.fail("has no usable place and size");
    if (const auto wrap = field.find("wrap")) camera.wrap = static_cast<u32>(wrap->integer(0, 1 << 28));
    if (const auto fold = field.find("fold")) camera.fold = static_cast<u32>(fold->integer(0, 1024));
    return camera;
}

Key camera_key(std::string name, std::optional<Camera>& camera) {
    return {std::move(name),
            camera ? fmt::format("{{ x = {}, y = {}, width = {}, height = {}, wrap = {}, fold = {} }}", camera->x,
                                 camera->y, camera->width, camera->height, camera->wrap, camera->fold)
                   : "",
            [&camera](const Field& field) { camera = read_camera(field); }};
}

/// Every slider's value is written, so that a pin outlives a change of the defaults.
Keys value_keys(Values& values, const Scene& scene) {
    Keys keys;
    for (auto& [name, value] : values) {
        const bool is_flag = is_switch(scene, name);
        keys.push_back(
            {name, is_flag ? fmt::to_string(value != 0) : std::to_string(value),
             [is_flag, &value](const Field& field) { value = is_flag ? field.boolean() : field.integer(); }});
    }
    return keys;
}

Keys hardware_keys(Hardware& hardware) {
    Keys keys = {text_key("gpu", hardware.gpu)};
    for (const HardwareNumber& number : hardware_numbers)
        keys.push_back(number_key(std::string(number.key), hardware.*number.member, number.least, number.most));
    return keys;
}

Keys state_keys(State& state, const Scene& scene) {
    auto& [setup, view, selection, cursor] = state;
    const State usual;
    const i64 last_launch = static_cast<i64>(scene.launch_count()) - 1;
    const auto read_buffer = [&scene](const Field& field) {
        const auto names = scene.launch_list->buffer_names(scene);
        return names ? std::string((*names)[field.choice(*names)]) : field.text();
    };
    const std::optional<Dim3> block = selection.thread ? selection.thread->block : selection.block;
    return {
        inline_table_key("set", value_keys(setup.values, scene)),
        number_key("launch", setup.launch, 0, last_launch),
        word_key("grid", grid_mode_words, setup.grid, usual.setup.grid),
        {"hand_grid", setup.hand_grid == usual.setup.hand_grid ? "" : dim3_text(setup.hand_grid),
         [&setup](const Field& field) { setup.hand_grid = read_dim3(field, 1); }},
        number_key("hand_launch", setup.hand_launch, 0, last_launch),
        word_key("show", view_kind_words, view.kind, usual.view.kind),
        inline_table_key("hardware", hardware_keys(view.hardware)),
        word_key("colour", colouring_words, view.colouring, usual.view.colouring),
        word_key("thread_labels", thread_label_words, view.thread_label, usual.view.thread_label),
        word_key("memory_labels", memory_label_words, view.memory_label, usual.view.memory_label),
        text_key("buffer", view.buffer, read_buffer),
        text_key("heading", view.heading),
        flag_key("flat", view.flat),
        flag_key("unfolded", view.unfolded),
        flag_key("hidden", view.hidden),
        camera_key("thread_camera", view.thread_camera),
        camera_key("memory_camera", view.memory_camera),
        {"block", block ? dim3_text(*block) : "",
         [&selection](const Field& field) { selection.block = read_dim3(field, 0); }},
        {"thread", selection.thread ? dim3_text(selection.thread->thread) : "",
         [&selection](const Field& field) {
             selection.thread = {std::exchange(selection.block, {}).value_or(Dim3()), read_dim3(field, 0)};
         }},
        text_key("array", selection.array),
        number_key("element", selection.element, INT64_MIN, INT64_MAX),
        word_key("grain", grain_words, cursor.grain, usual.cursor.grain),
        number_key("shuffle", cursor.order.seed, 0, UINT32_MAX),
        number_key("together", cursor.order.together, 1, most_together),
        {"time", cursor.time ? fmt::format("[{}, {}]", cursor.time->wave, cursor.time->tick) : "",
         [&cursor](const Field& field) {
             const std::vector<Field> parts = field.items(2, 2);
             cursor.time = {static_cast<u64>(parts[0].integer(0)), static_cast<u64>(parts[1].integer(0))};
         }},
    };
}

std::string read_prose(const Field& field) {
    parse_prose(field.text(), field.place());
    return field.text();
}

std::string number_or_text(const Field& field) {
    return field.kind() == Field::Kind::Integer ? std::to_string(field.integer()) : field.text();
}

std::string read_sum(const Field& field) { return parse_expression(number_or_text(field), field.place()).text; }

/// One to three expressions.
Key sums_key(std::string name, std::vector<std::string>& sums) {
    std::vector<std::string> items(sums.size());
    std::ranges::transform(sums, items.begin(), toml_string);
    return {std::move(name), items.empty() ? "" : fmt::format("[{}]", fmt::join(items, ", ")),
            [&sums](const Field& field) { std::ranges::transform(field.items(1, 3), back_inserter(sums), read_sum); }};
}

Key vary_key(Varied& varied) {
    TomlEntries entries;
    for (const auto& [name, choices] : varied) entries.emplace_back(name, toml_string(choices));
    return {"vary", entries.empty() ? "" : inline_table_text(entries), [&varied](const Field& table) {
                for (const Field& entry : table.entries()) {
                    if (plain_name(parse_expression(entry.key(), entry.place())) != entry.key())
                        entry.fail("is not a name");
                    parse_choices(number_or_text(entry), entry.place());
                    varied.emplace_back(entry.key(), number_or_text(entry));
                }
            }};
}

Keys question_keys(Question& question) {
    const auto read_fact = [](const Field& field) { return parse_fact(field.text(), field.place()).text; };
    return {vary_key(question.vary),
            sums_key("block", question.block),
            sums_key("thread", question.thread),
            text_key("element", question.element, read_sum),
            text_key("ask", question.ask, read_prose, true),
            text_key("answer", question.answer, read_fact, true),
            text_key("working", question.working, read_prose)};
}

Keys exercise_keys(Exercise& exercise) {
    return {text_key("ask", exercise.ask, read_prose, true), vary_key(exercise.vary),
            text_key("solution", exercise.solution, &Field::text, true),
            text_key("working", exercise.working, read_prose)};
}

/// The last three keys are tables of their own, which slide_text() writes.
Keys slide_keys(Slide& slide, const Scene& scene) {
    Teaching& teaching = slide.teaching;
    const auto read_beside = [&](const Field& table) {
        read_keys(table, state_keys(slide.beside.emplace(initial_state(scene)), scene));
        require_whole_selection(table);
    };
    const auto read_question = [&teaching](const Field& table) {
        read_keys(table, question_keys(teaching.question.emplace()));
        require_whole_selection(table);
        if (table.find("block")) table.at("thread");
        if (table.find("element") && table.find("block"))
            table.at("element").fail("cannot be selected together with a thread");
    };
    const auto read_exercise = [&teaching](const Field& table) {
        if (teaching.question) table.fail("needs a step of its own: this one has a question");
        read_keys(table, exercise_keys(teaching.exercise.emplace()));
    };
    Keys keys = {text_key("caption", slide.caption), text_key("text", teaching.text, read_prose),
                 text_key("try", teaching.to_try, read_prose)};
    std::ranges::move(state_keys(slide.state, scene), std::back_inserter(keys));
    keys.insert(keys.end(),
                {{"beside", "", read_beside}, {"question", "", read_question}, {"exercise", "", read_exercise}});
    return keys;
}

Slide read_slide(const Field& table, const Scene& scene) {
    Slide slide = {.state = initial_state(scene)};
    read_keys(table, slide_keys(slide, scene));
    require_whole_selection(table);
    if (const auto caption = table.find("caption"); caption && teaches(slide)) read_prose(*caption);
    return slide;
}

std::string slide_text(Slide slide, const Scene& scene, std::string_view header, std::string_view key) {
    std::string text = fmt::format("\n{}\n{}", header, entries_text(written_entries(slide_keys(slide, scene))));
    const auto add_table = [&](std::string_view name, const Keys& keys) {
        text += fmt::format("\n[{}.{}]\n{}", key, name, entries_text(written_entries(keys)));
    };
    if (slide.teaching.question) add_table("question", question_keys(*slide.teaching.question));
    if (slide.teaching.exercise) add_table("exercise", exercise_keys(*slide.teaching.exercise));
    if (slide.beside) add_table("beside", state_keys(*slide.beside, scene));
    return text;
}

}  // namespace

Deck read_deck(const Field& root, const Scene& scene) {
    Deck deck = {.current = {.state = initial_state(scene)}};
    if (const auto state = root.find("state")) deck.current = read_slide(*state, scene);
    if (const auto pins = root.find("pin")) {
        for (const Field& pin : pins->items()) {
            deck.pins.push_back(read_slide(pin, scene));
            if (deck.pins.back().teaching.question) hide_answers(deck.pins.back(), true);
        }
    }
    if (const auto presenter = root.find("presenter")) {
        presenter->allow_only({"sliders"});
        const std::vector<std::string> names = value_names(scene);
        const std::vector<std::string_view> words(names.begin(), names.end());
        for (const Field& name : presenter->at("sliders").items()) deck.presented.push_back(names[name.choice(words)]);
    }
    return deck;
}

std::string deck_text(const Deck& deck, const Scene& scene) {
    std::string text;
    if (!deck.presented.empty())
        text += fmt::format("\n[presenter]\nsliders = [\"{}\"]\n", fmt::join(deck.presented, "\", \""));
    text += slide_text(deck.current, scene, "[state]", "state");
    for (const Slide& pin : deck.pins) text += slide_text(pin, scene, "[[pin]]", "pin");
    return text;
}

void remove_deck(TomlEditor& editor) {
    for (const char* key : {"state", "pin", "presenter"}) {
        if (const auto table = editor.root().find(key)) editor.remove(*table);
    }
}

}  // namespace gridlens::scene
