// What the readers and writers of a scene's text share.
#pragma once

#include <set>

#include "app/scene/scene.h"
#include "app/scene/toml_reader.h"

namespace gridlens::scene {

/// Replaces the title, sliders, switches, buffers and launches of a scene that has its name and its code.
void read_arrangement(const Field& root, Scene& scene);

/// A number, or an expression over `names`.
Expression read_expression(const Field& field, const std::vector<std::string>& names);

/// The [host] table of a scene that has its sliders, switches and buffers; null if there is none.
std::shared_ptr<const HostScript> read_host(const Field& root, const Scene& scene);

/// Adds the lines on which a value, or the header and the values of a table, stand.
void add_lines(const toml::node& node, std::set<u32>& lines);

/// The text of a scene that writes its launches out. With `holds_code`, the code replaces the source file's name.
std::string edited_scene_text(const Scene& scene, const Deck& deck, bool holds_code, const Headers& headers);

/// The [headers] table; empty if there are none.
std::string headers_text(const Headers& headers);

/// `text` as a TOML string, over several lines where it can be.
std::string block_string(const std::string& text);

}  // namespace gridlens::scene
