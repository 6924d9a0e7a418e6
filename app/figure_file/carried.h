// The scene that a figure carries: a compressed chunk in a PNG, or a metadata element in an SVG.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gridlens::figure_file {

/// The SVG element that carries this text.
std::string scene_element(std::string_view scene_text);

/// The scene's text; none if the bytes are neither a PNG nor an SVG. Throws BadInput, with `name`, for a picture that
/// carries no scene, is damaged or is cut short.
std::optional<std::string> carried_scene(std::string_view file_bytes, std::string_view name);

}  // namespace gridlens::figure_file
