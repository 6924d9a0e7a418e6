#include "app/figure_file/carried.h"

#include <fmt/format.h>

#include "app/figure_file/png.h"
#include "app/scene/hex.h"
#include "app/scene/write_scene.h"
#include "gpu/base/error.h"
#include "gpu/capture/format/packing.h"

namespace gridlens::figure_file {
namespace {

constexpr std::string_view element_head = R"(<metadata id="gridlens-scene">)";
constexpr std::size_t largest_scene = scene::most_carried_bytes;

[[noreturn]] void damaged(std::string_view name) {
    throw BadInput(fmt::format("{} is damaged or cut short, so its scene cannot be read", name));
}

[[noreturn]] void carries_none(std::string_view name) {
    throw BadInput(fmt::format(
        "{} carries no scene. A figure may have been made without one (see --carry), and an image editor may drop it.",
        name));
}

std::string scene_in(std::string_view data, std::string_view name) {
    std::optional<std::string> text = capture::unpacked(data, largest_scene);
    if (!text) damaged(name);
    if (text->size() > largest_scene)
        throw BadInput(fmt::format("the scene in {} is larger than {} MiB", name, largest_scene >> 20));
    return std::move(*text);
}

std::string from_png(std::string_view bytes, std::string_view name) {
    std::optional<std::string> found;
    try {
        found = packed_scene_in_png(bytes);
    } catch (const Error&) {
        damaged(name);
    }
    if (!found) carries_none(name);
    return scene_in(*found, name);
}

// The element holds only digits, so three searches find it. An XML parser's callbacks would take more code.
std::string from_svg(std::string_view text, std::string_view name) {
    std::size_t at = text.find(R"(id="gridlens-scene")");
    if (at == std::string_view::npos) carries_none(name);
    at = text.find('>', at);
    const std::size_t end = text.find('<', at);
    if (end == std::string_view::npos || text.find("</svg>", end) == std::string_view::npos) damaged(name);
    const auto data = scene::from_hex(text.substr(at + 1, end - at - 1));
    if (!data) damaged(name);
    return scene_in(*data, name);
}

}  // namespace

// In hexadecimal, since XML cannot hold every character, and changes line ends.
std::string scene_element(std::string_view scene_text) {
    return fmt::format("{}{}</metadata>\n", element_head,
                       scene::hex_lines(capture::packed(scene_text, capture::Packing::Small)));
}

std::optional<std::string> carried_scene(std::string_view file_bytes, std::string_view name) {
    for (const auto& [start, kind] : {std::pair("%PDF-", "PDF"), {"GIF89a", "GIF"}}) {
        if (file_bytes.starts_with(start))
            throw BadInput(fmt::format("{} is a {}, which carries no scene: only PNG and SVG figures do", name, kind));
    }
    if (file_bytes.starts_with(png_signature.substr(0, 4))) return from_png(file_bytes, name);
    // No TOML file starts with a bracket of this kind.
    const std::size_t first = file_bytes.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
    if (first == std::string_view::npos || file_bytes[first] != '<') return std::nullopt;
    if (file_bytes.find("<svg") == std::string_view::npos) return std::nullopt;
    return from_svg(file_bytes, name);
}

}  // namespace gridlens::figure_file
