#include "app/scene/carried.h"

#include <fmt/format.h>
#include <zlib.h>

#include "app/scene/hex.h"
#include "gpu/base/error.h"
#include "gpu/base/numbers.h"
#include "gpu/capture/format/packing.h"

namespace gridlens::scene {
namespace {

using namespace std::string_view_literals;

/// The keyword; compressed, with deflate; no language and no translated keyword.
constexpr std::string_view chunk_head = "gridlens-scene\0\1\0\0\0"sv;
/// Pillow refuses a whole PNG whose text chunk unpacks to more than 1 MiB, so a larger scene has a private chunk.
constexpr std::size_t largest_text = 1'000'000;
constexpr std::string_view private_type = "glSc";
constexpr std::string_view element_head = R"(<metadata id="gridlens-scene">)";
constexpr std::size_t largest_scene = std::size_t{32} << 20;

const Bytef* bytes_of(std::string_view text) { return reinterpret_cast<const Bytef*>(text.data()); }

std::string big_endian(u64 number) {
    return {static_cast<char>(number >> 24), static_cast<char>(number >> 16), static_cast<char>(number >> 8),
            static_cast<char>(number)};
}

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

std::string from_png(std::string_view rest, std::string_view name) {
    constexpr std::size_t frame = 12;  // the length, the type and the checksum
    std::optional<std::string_view> found;
    for (std::string_view type; type != "IEND";) {
        if (rest.size() < frame) damaged(name);
        std::size_t length = 0;
        for (const char byte : rest.substr(0, 4)) length = length << 8 | static_cast<u8>(byte);
        if (length > rest.size() - frame) damaged(name);
        type = rest.substr(4, 4);
        const std::string_view data = rest.substr(8, length);
        if (big_endian(crc32_z(0, bytes_of(type), length + 4)) != rest.substr(8 + length, 4)) damaged(name);
        if (type == "iTXt" && data.starts_with(chunk_head)) found = data.substr(chunk_head.size());
        if (type == private_type) found = data;
        rest.remove_prefix(length + frame);
    }
    if (!found) carries_none(name);
    return scene_in(*found, name);
}

std::string from_svg(std::string_view text, std::string_view name) {
    std::size_t at = text.find(R"(id="gridlens-scene")");
    if (at == std::string_view::npos) carries_none(name);
    at = text.find('>', at);
    const std::size_t end = text.find('<', at);
    if (end == std::string_view::npos || text.find("</svg>", end) == std::string_view::npos) damaged(name);
    const auto data = from_hex(text.substr(at + 1, end - at - 1));
    if (!data) damaged(name);
    return scene_in(*data, name);
}

}  // namespace

std::string png_chunk(std::string_view type, std::string_view data) {
    std::string chunk = big_endian(data.size()).append(type).append(data);
    return chunk += big_endian(crc32_z(0, bytes_of(chunk) + 4, chunk.size() - 4));
}

std::string scene_chunk(std::string_view scene_text) {
    const std::string data = capture::packed(scene_text, capture::Packing::Small);
    return scene_text.size() > largest_text ? png_chunk(private_type, data)
                                            : png_chunk("iTXt", std::string(chunk_head) + data);
}

// In hexadecimal, since XML cannot hold every character, and changes line ends.
std::string scene_element(std::string_view scene_text) {
    return fmt::format("{}{}</metadata>\n", element_head,
                       hex_lines(capture::packed(scene_text, capture::Packing::Small)));
}

std::optional<std::string> carried_scene(std::string_view file_bytes, std::string_view name) {
    if (file_bytes.starts_with("%PDF-"))
        throw BadInput(fmt::format("{} is a PDF, which carries no scene: only PNG and SVG figures do", name));
    if (file_bytes.starts_with(png_signature.substr(0, 4))) {
        if (!file_bytes.starts_with(png_signature)) damaged(name);
        return from_png(file_bytes.substr(png_signature.size()), name);
    }
    // No TOML file starts with a bracket of this kind.
    const std::size_t first = file_bytes.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
    if (first == std::string_view::npos || file_bytes[first] != '<') return std::nullopt;
    if (file_bytes.find("<svg") == std::string_view::npos) return std::nullopt;
    return from_svg(file_bytes, name);
}

}  // namespace gridlens::scene
