// The tables of a scene file that Gridlens writes: [state], [[pin]] and [presenter]. Reading undoes writing exactly.
#pragma once

#include "app/scene/scene.h"
#include "app/scene/toml_reader.h"

namespace gridlens::scene {

Deck read_deck(const Field& root, const Scene& scene);

std::string deck_text(const Deck& deck, const Scene& scene);

/// `text` as a TOML string on one line.
std::string toml_string(std::string_view text);

}  // namespace gridlens::scene
