// Reads the part of a scene file that people write: the title, sliders, switches, buffers and launches.
#pragma once

#include "app/scene/scene.h"
#include "app/scene/toml/reader.h"

namespace gridlens::scene {

/// Gives the picture that a buffer's fill names, or throws.
using FindImage = std::function<ImageFill(const std::string& buffer, const Field& fill)>;

/// Replaces the title, sliders, switches, buffers and launches of a scene that has its name and its code.
void read_arrangement(const Field& root, Scene& scene, const FindImage& find_image);

/// A number, or an expression over `names`.
Expression read_expression(const Field& field, const std::vector<std::string>& names);

}  // namespace gridlens::scene
