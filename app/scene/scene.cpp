#include "app/scene/scene.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <numeric>
#include <span>
#include <utility>

#include "app/scene/arrangement.h"
#include "app/scene/captured.h"
#include "app/scene/carried_images.h"
#include "app/scene/deck_format.h"
#include "app/scene/fragment.h"
#include "app/scene/grid.h"
#include "app/scene/hex.h"
#include "app/scene/host_script.h"
#include "gpu/base/error.h"
#include "gpu/base/lookalikes.h"
#include "gpu/base/text.h"
#include "gpu/base/utf8.h"
#include "gpu/capture/format/file.h"

namespace gridlens::scene {
namespace {

namespace fs = std::filesystem;

/// Two letters that are swapped count as one slip, and case as none.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    const auto same = [&](std::size_t i, std::size_t j) { return (a[i - 1] | 0x20) == (b[j - 1] | 0x20); };
    std::vector<std::size_t> row(b.size() + 1), above(row), two_above(row);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        two_above = std::exchange(above, row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({above[j - 1] + (same(i, j) ? 0 : 1), above[j] + 1, row[j - 1] + 1});
            if (i > 1 && j > 1 && same(i - 1, j) && same(i, j - 1)) row[j] = std::min(row[j], two_above[j - 2] + 1);
        }
    }
    return row.back();
}

template <class T>
std::optional<T> whole_number(std::string_view text) {
    const std::string plain = plain_characters(text);
    text = trimmed(plain);
    T value = 0;
    const char* const last = std::to_address(text.end());
    const auto result = std::from_chars(std::to_address(text.begin()), last, value);
    return result.ec == std::errc() && result.ptr == last ? std::optional(value) : std::nullopt;
}

void read_source(const Field& root, const std::string& name, const ReadText& read, Scene& scene) {
    const auto source = root.find("source"), code = root.find("code");
    if (source.has_value() == code.has_value()) root.fail("needs either source = \"FILE.cu\" or code = '''...'''");
    if (source) {
        scene.source_name = source->text();
        scene.source_path = scene.folder / scene.source_name;
        scene.folder = scene.source_path.parent_path();
        if (!read) source->fail("names a file, and no file can be read here");
        try {
            scene.code = read(scene.source_path);
        } catch (const BadInput& error) {
            throw BadInput(fmt::format("{}: {}", source->place(), error.what()));
        }
    } else {
        scene.source_name = fmt::format("the code in {}", normalized_text(name));
        scene.code = code->text();
    }
    if (const auto headers = root.find("headers")) {
        for (const Field& header : headers->entries()) {
            const fs::path path = fs::path(header.key()).lexically_normal();
            if (path.is_absolute() || !path.has_filename() || *path.begin() == ".." || path == ".") {
                header.fail("must be a file at or below the scene's folder");
            }
            scene.headers[path.string()] = header.text();
        }
    }
    if (const auto defines = root.find("defines")) {
        for (const Field& define : defines->entries()) {
            const bool is_number = define.kind() == Field::Kind::Integer;
            scene.defines[define.key()] = is_number ? std::to_string(define.integer()) : define.text();
        }
    }
}

}  // namespace

std::vector<fs::path> Scene::header_folders() const {
    std::vector<fs::path> folders = include_folders;
    if (!folder.empty()) folders.insert(folders.begin(), folder);
    return folders;
}

Scene parse_scene(std::string_view text, const std::string& name, const fs::path& folder, const ReadText& read,
                  const ImageReader& images) {
    Scene scene = {.text = normalized_text(text), .name = name, .folder = folder};
    const Field root = parse_toml(scene.text, name, "the scene");
    if (const auto format = root.find("format"); format && format->integer(1) > format_version) {
        throw Unsupported(fmt::format("{}: this scene has format {}, and this Gridlens reads up to {}: update it",
                                      format->place(), format->integer(), format_version));
    }
    root.allow_only({"format", "title", "source", "code", "fragment", "headers", "sliders", "switches", "buffers",
                     "launch", "state", "pin", "presenter", "capture", "host", "topic", "summary", "pictures",
                     "defines"});
    read_source(root, name, read, scene);
    scene.code = normalized_text(scene.code);

    if (const auto run = root.find("capture")) {
        root.allow_only({"format", "title", "source", "code", "headers", "capture", "state", "pin", "presenter"});
        const auto bytes = from_hex(run->text());
        if (!bytes) run->fail("must be a capture file in hexadecimal");
        scene = with_capture(
            scene, std::make_shared<capture::Capture>(capture::read_capture(*bytes, "the capture in " + name)));
    } else {
        std::map<std::string, ImageFill> known;
        read_arrangement(root, scene, [&](const std::string& /*buffer*/, const Field& fill) {
            ImageFill& image = known[fill.text()];
            if (!image.image) image = read_image(root, fill, folder, images);
            return image;
        });
        scene.host = read_host(root, scene);
    }
    scene.deck = read_deck(root, scene);
    return scene;
}

std::string scene_text(const Scene& scene, const Deck& deck, Destination destination, const Headers& local_headers) {
    Headers headers = scene.headers;
    headers.insert(local_headers.begin(), local_headers.end());
    return scene.launch_list->text(scene, deck, destination, headers);
}

Scene with_code(const Scene& scene, std::string_view code) {
    Scene result = scene;
    result.code = normalized_text(code);
    if (result.fragment) result.set_aside = sift(result.code).set_aside;
    return result;
}

Scene bare_scene(std::string_view code, const fs::path& file) {
    constexpr const char* no_setup = "format = 1\ncode = ''\n\n[[launch]]\nkernel = ''\ngrid = [1]\nblock = [1]\n";
    const std::string name = file.empty() ? "kernel.cu" : file.filename().string();
    Scene scene = with_code(parse_scene(no_setup, name, file.parent_path()), code);
    scene.title = scene.source_name = name;
    return scene;
}

bool awaits_proposal(const Scene& scene) { return !scene.launches.empty() && scene.launches.front().kernel.empty(); }

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
    constexpr std::size_t longest_compared = 100, most_listed = 40;
    if (const std::string found = lookalike_in(word); !found.empty()) return "; it has " + found;
    if (known.empty()) return "; there are none";
    const auto distance = [word](std::string_view other) {
        return edit_distance(word.substr(0, longest_compared), other.substr(0, longest_compared));
    };
    const std::string& nearest = *std::ranges::min_element(known, {}, distance);
    if (distance(nearest) <= std::min<std::size_t>(2, word.size() / 2)) return "; did you mean " + nearest + "?";
    return fmt::format("; choose from {}{}",
                       fmt::join(std::span(known).first(std::min(known.size(), most_listed)), ", "),
                       known.size() > most_listed ? " and others" : "");
}

std::vector<std::string> value_names(const Scene& scene) {
    std::vector<std::string> names;
    for (const auto& entry : initial_state(scene).setup.values) names.push_back(entry.first);
    return names;
}

bool is_switch(const Scene& scene, const std::string& name) {
    return std::ranges::find(scene.switches, name, &Switch::name) != scene.switches.end();
}

State initial_state(const Scene& scene) {
    State state;
    for (const Slider& slider : scene.sliders) state.setup.values[slider.name] = slider.value;
    for (const Switch& option : scene.switches) state.setup.values[option.name] = option.value ? 1 : 0;
    return state;
}

void assign(const Scene& scene, Setup& setup, std::string_view assignment) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) throw BadInput(fmt::format("--set needs NAME=VALUE, not {}", assignment));
    const std::string name(trimmed(assignment.substr(0, equals)));
    const std::string_view text = trimmed(assignment.substr(equals + 1));
    if (!setup.values.contains(name))
        throw BadInput(
            fmt::format("there is no slider or switch named {}{}", name, suggestion(name, value_names(scene))));
    if (is_switch(scene, name)) {
        const bool on = text == "1" || text == "on" || text == "true";
        if (!on && text != "0" && text != "off" && text != "false") {
            throw BadInput(fmt::format("{} is a switch: set it to on or off, not {}", name, text));
        }
        setup.values[name] = on ? 1 : 0;
        return;
    }
    const auto value = whole_number<i64>(text);
    if (!value) throw BadInput(fmt::format("{} needs a whole number of 64 bits at most, not '{}'", name, text));
    setup.values[name] = *value;
}

void assign_grid(const Scene& scene, Setup& setup, std::string_view choice) {
    if (scene.launch_list->grid_modes(scene, setup).size() == 1)
        throw BadInput("a captured launch keeps its grid: make it a scene to change that");
    if (choice == "up" || choice == "down") {
        if (std::ranges::none_of(scene.launches, [](const LaunchSpec& launch) { return can_round(launch); })) {
            throw BadInput("this scene's grid is not a size divided by the block's, so it cannot be rounded");
        }
        setup.grid = choice == "up" ? GridMode::Up : GridMode::Down;
        return;
    }
    const auto size = parse_dim3(choice, 1);
    if (!size) throw BadInput(fmt::format("--grid needs up, down or X,Y,Z, not {}", choice));
    setup.grid = GridMode::ByHand;
    setup.hand_grid = *size;
    setup.hand_launch = setup.launch;
}

void assign_hardware(Hardware& hardware, std::string_view assignment) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) throw BadInput(fmt::format("--hardware needs KEY=VALUE, not {}", assignment));
    const std::string_view key = trimmed(assignment.substr(0, equals)), text = trimmed(assignment.substr(equals + 1));
    if (key == "gpu") {
        hardware.gpu = text;
        return;
    }
    std::vector<std::string> known = {"gpu"};
    for (const HardwareNumber& number : hardware_numbers) {
        known.emplace_back(number.key);
        if (number.key != key) continue;
        const auto value = whole_number<u32>(text);
        if (!value || *value < number.least || *value > number.most) {
            throw BadInput(fmt::format("{} needs a whole number from {} to {}, not '{}'", key, number.least,
                                       grouped(number.most), text));
        }
        hardware.*number.member = value;
        return;
    }
    throw BadInput(fmt::format("--hardware has no key {}{}", key, suggestion(key, known)));
}

std::optional<Dim3> parse_dim3(std::string_view text, u32 rest) {
    const std::vector<std::string> parts = split(text, ',');
    if (parts.empty() || parts.size() > 3) return std::nullopt;
    Dim3 result = {rest, rest, rest};
    for (std::size_t axis = 0; axis < parts.size(); ++axis) {
        const auto value = whole_number<u32>(parts[axis]);
        if (!value) return std::nullopt;
        result[static_cast<int>(axis)] = *value;
    }
    return result;
}

}  // namespace gridlens::scene
