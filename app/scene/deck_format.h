// The tables of a scene file that Gridlens writes: [state], [[pin]] and [presenter]. Reading undoes writing exactly.
#pragma once

#include "app/scene/scene.h"
#include "app/scene/toml/editor.h"

namespace gridlens::scene {

Deck read_deck(const Field& root, const Scene& scene);

std::string deck_text(const Deck& deck, const Scene& scene);

/// Takes the three tables out of a scene's text. The comments in them stay.
void remove_deck(TomlEditor& editor);

}  // namespace gridlens::scene
