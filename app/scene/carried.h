// The scene that a figure carries: a compressed chunk in a PNG, or a metadata element in an SVG.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gridlens::scene {

inline constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";

/// A whole PNG chunk: length, type, data and checksum.
std::string png_chunk(std::string_view type, std::string_view data);

/// The chunk that carries this text.
std::string scene_chunk(std::string_view scene_text);

/// The SVG element that does.
std::string scene_element(std::string_view scene_text);

/// The scene's text; none if the bytes are neither a PNG nor an SVG. Throws BadInput, with `name`, for a picture that
/// carries no scene, is damaged or is cut short.
std::optional<std::string> carried_scene(std::string_view file_bytes, std::string_view name);

}  // namespace gridlens::scene
