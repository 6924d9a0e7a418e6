// The texts of scene files. Saving edits the scene's own text, so what its author wrote stays, comments included.
#pragma once

#include "app/scene/scene.h"

namespace gridlens::scene {

inline constexpr std::size_t most_carried_bytes = std::size_t{32} << 20;  ///< of the scene's text in a figure

/// The scene's title, code, carried headers, pictures, sliders, switches, buffers, launches and host calls, with
/// this deck. Nothing else of its file is in the text, and no comment. The scene writes its launches out.
std::string plain_scene_text(const Scene& scene, const Deck& deck);

/// The text of a scene that writes its launches out. See scene_text(); `headers` are all that the code needs.
std::string edited_scene_text(const Scene& scene, const Deck& deck, Destination destination, const Headers& headers);

/// The [headers] table; empty if there are none.
std::string headers_text(const Headers& headers);

}  // namespace gridlens::scene
