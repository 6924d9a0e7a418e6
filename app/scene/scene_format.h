// What the readers and writers of a scene's text share.
#pragma once

#include "app/scene/scene.h"
#include "app/scene/toml/reader.h"

namespace gridlens::scene {

/// Replaces the title, sliders, switches, buffers and launches of a scene that has its name and its code.
void read_arrangement(const Field& root, Scene& scene);

/// A number, or an expression over `names`.
Expression read_expression(const Field& field, const std::vector<std::string>& names);

/// The [host] table of a scene that has its sliders, switches and buffers; null if there is none.
std::shared_ptr<const HostScript> read_host(const Field& root, const Scene& scene);

/// The text of a scene that writes its launches out. With `holds_code`, the code replaces the source file's name.
std::string edited_scene_text(const Scene& scene, const Deck& deck, bool holds_code, const Headers& headers);

/// The [headers] table; empty if there are none.
std::string headers_text(const Headers& headers);

}  // namespace gridlens::scene
