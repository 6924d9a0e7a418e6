#include "app/scene/deck_format.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/scene/prose.h"
#include "app/scene/teaching_format.h"

namespace gridlens::scene {
namespace {

constexpr i64 most_u32 = std::numeric_limits<u32>::max();
constexpr i64 most_together = 64;

std::vector<std::string> value_names(const Scene& scene) {
    std::vector<std::string> names;
    for (const auto& entry : initial_state(scene).setup.values) names.push_back(entry.first);
    return names;
}

Dim3 read_dim3(const Field& field, u32 rest) {
    Dim3 result = {rest, rest, rest};
    int axis = 0;
    for (const Field& item : field.items(1, 3)) result[axis++] = static_cast<u32>(item.integer(0, most_u32));
    return result;
}

std::string dim3_text(Dim3 value) { return fmt::format("[{}, {}, {}]", value.x, value.y, value.z); }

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

std::string camera_text(const Camera& camera) {
    return fmt::format("{{ x = {}, y = {}, width = {}, height = {}, wrap = {}, fold = {} }}", camera.x, camera.y,
                       camera.width, camera.height, camera.wrap, camera.fold);
}

template <class Enum>
void read_word(const Field& table, std::string_view key, std::span<const std::string_view> words, Enum& value) {
    if (const auto field = table.find(key)) value = static_cast<Enum>(field->choice(words));
}

void read_setup(const Field& table, const Scene& scene, Setup& setup) {
    if (const auto set = table.find("set")) {
        set->allow_only(value_names(scene));
        for (const Field& entry : set->entries()) {
            setup.values[entry.key()] = is_switch(scene, entry.key()) ? i64{entry.boolean()} : entry.integer();
        }
    }
    const auto launches = static_cast<i64>(scene.launch_count());
    if (const auto launch = table.find("launch")) setup.launch = launch->integer(0, launches - 1);
    read_word(table, "grid", grid_mode_words, setup.grid);
    if (const auto size = table.find("hand_grid")) setup.hand_grid = read_dim3(*size, 1);
    if (const auto launch = table.find("hand_launch")) setup.hand_launch = launch->integer(0, launches - 1);
}

void read_hardware(const Field& table, Hardware& hardware) {
    std::vector<std::string> keys = {"gpu"};
    for (const HardwareNumber& number : hardware_numbers) keys.emplace_back(number.key);
    table.allow_only(keys);
    if (const auto gpu = table.find("gpu")) hardware.gpu = gpu->text();
    for (const HardwareNumber& number : hardware_numbers) {
        if (const auto field = table.find(number.key))
            hardware.*number.member = static_cast<u32>(field->integer(number.least, number.most));
    }
}

std::string hardware_text(const Hardware& hardware) {
    std::vector<std::string> entries;
    if (!hardware.gpu.empty()) entries.push_back("gpu = " + toml_string(hardware.gpu));
    for (const HardwareNumber& number : hardware_numbers) {
        if (const auto value = hardware.*number.member) entries.push_back(fmt::format("{} = {}", number.key, *value));
    }
    return fmt::format("{{ {} }}", fmt::join(entries, ", "));
}

void read_view(const Field& table, const Scene& scene, View& view) {
    read_word(table, "show", subject_words, view.subject);
    if (const auto hardware = table.find("hardware")) read_hardware(*hardware, view.hardware);
    read_word(table, "colour", colouring_words, view.colouring);
    read_word(table, "thread_labels", thread_label_words, view.thread_label);
    read_word(table, "memory_labels", memory_label_words, view.memory_label);
    if (const auto buffer = table.find("buffer")) {
        const auto names = scene.launch_list->buffer_names(scene);
        view.buffer = names ? std::string((*names)[buffer->choice(*names)]) : buffer->text();
    }
    if (const auto flat = table.find("flat")) view.flat = flat->boolean();
    if (const auto hidden = table.find("hidden")) view.hidden = hidden->boolean();
    if (const auto camera = table.find("thread_camera")) view.thread_camera = read_camera(*camera);
    if (const auto camera = table.find("memory_camera")) view.memory_camera = read_camera(*camera);
}

State read_state(const Field& table, const Scene& scene, std::vector<std::string> keys) {
    keys.insert(keys.end(), {"set",           "launch",        "grid",   "hand_grid", "hand_launch", "colour",
                             "thread_labels", "memory_labels", "buffer", "flat",      "hidden",      "thread_camera",
                             "memory_camera", "block",         "thread", "element",   "grain",       "shuffle",
                             "together",      "time",          "show",   "hardware"});
    table.allow_only(keys);
    State state = initial_state(scene);
    read_setup(table, scene, state.setup);
    read_view(table, scene, state.view);
    if (table.find("block") || table.find("thread")) {
        state.selection.thread = {read_dim3(table.at("block"), 0), read_dim3(table.at("thread"), 0)};
    }
    if (const auto element = table.find("element")) state.selection.element = element->integer();
    Cursor& cursor = state.cursor;
    read_word(table, "grain", grain_words, cursor.grain);
    if (const auto seed = table.find("shuffle")) cursor.order.seed = static_cast<u32>(seed->integer(0, most_u32));
    if (const auto count = table.find("together"))
        cursor.order.together = static_cast<u32>(count->integer(1, most_together));
    if (const auto time = table.find("time")) {
        const std::vector<Field> parts = time->items(2, 2);
        cursor.time = {static_cast<u64>(parts[0].integer(0)), static_cast<u64>(parts[1].integer(0))};
    }
    return state;
}

Slide read_slide(const Field& table, const Scene& scene) {
    Slide slide = {.state = read_state(table, scene, {"caption", "beside", "text", "try", "question", "exercise"}),
                   .teaching = read_teaching(table)};
    if (const auto caption = table.find("caption")) slide.caption = caption->text();
    if (const auto beside = table.find("beside")) slide.beside = read_state(*beside, scene, {});
    return slide;
}

/// Every slider's value, so that a pin outlives a change of the defaults; the rest only where it is not the default.
std::string state_text(const State& state, const Scene& scene) {
    std::string text;
    const auto put = [&text](bool needed, std::string_view key, const auto& value) {
        if (needed) text += fmt::format("{} = {}\n", key, value);
    };
    const auto put_word = [&put](std::string_view key, const auto& words, auto value, auto usual) {
        put(value != usual, key, toml_string(words.at(static_cast<std::size_t>(value))));
    };
    const auto& [setup, view, selection, cursor] = state;
    const State usual;
    std::vector<std::string> values;
    for (const auto& [name, value] : setup.values) {
        values.push_back(is_switch(scene, name) ? fmt::format("{} = {}", name, value != 0)
                                                : fmt::format("{} = {}", name, value));
    }
    put(!values.empty(), "set", fmt::format("{{ {} }}", fmt::join(values, ", ")));
    put(setup.launch != 0, "launch", setup.launch);
    put_word("grid", grid_mode_words, setup.grid, usual.setup.grid);
    put(setup.hand_grid != usual.setup.hand_grid, "hand_grid", dim3_text(setup.hand_grid));
    put(setup.hand_launch != 0, "hand_launch", setup.hand_launch);
    put_word("show", subject_words, view.subject, usual.view.subject);
    put(view.hardware != usual.view.hardware, "hardware", hardware_text(view.hardware));
    put_word("colour", colouring_words, view.colouring, usual.view.colouring);
    put_word("thread_labels", thread_label_words, view.thread_label, usual.view.thread_label);
    put_word("memory_labels", memory_label_words, view.memory_label, usual.view.memory_label);
    put(!view.buffer.empty(), "buffer", toml_string(view.buffer));
    put(view.flat, "flat", true);
    put(view.hidden, "hidden", true);
    if (view.thread_camera) put(true, "thread_camera", camera_text(*view.thread_camera));
    if (view.memory_camera) put(true, "memory_camera", camera_text(*view.memory_camera));
    if (selection.thread) put(true, "block", dim3_text(selection.thread->block));
    if (selection.thread) put(true, "thread", dim3_text(selection.thread->thread));
    if (selection.element) put(true, "element", *selection.element);
    put_word("grain", grain_words, cursor.grain, usual.cursor.grain);
    put(cursor.order.seed != 0, "shuffle", cursor.order.seed);
    put(cursor.order.together != 1, "together", cursor.order.together);
    if (cursor.time) put(true, "time", fmt::format("[{}, {}]", cursor.time->wave, cursor.time->tick));
    return text;
}

std::string slide_text(const Slide& slide, const Scene& scene, std::string_view header, std::string_view key) {
    std::string text = fmt::format("\n{}\n", header);
    if (!slide.caption.empty()) text += fmt::format("caption = {}\n", toml_string(slide.caption));
    text += teaching_keys(slide.teaching) + state_text(slide.state, scene) + teaching_tables(slide.teaching, key);
    if (slide.beside) text += fmt::format("\n[{}.beside]\n{}", key, state_text(*slide.beside, scene));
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
