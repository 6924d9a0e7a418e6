// The lower part of the amber card: a field for each array whose size is a guess, in which the user states it.
#pragma once

#include <map>
#include <memory>

#include "app/picture/geometry.h"
#include "app/scene/scene.h"

namespace gridlens::ui {

struct App;

struct GuessedSizes {
    u64 identity = 0;  ///< of the work that they belong to
    struct Field {
        std::string guess, text;
    };
    std::map<std::string, Field> fields;  ///< by the array's name
};

/// Extends `card`, which is still to be painted, and takes the room from the top of `area`. It draws nothing unless the
/// verdict is that all is well but for guessed sizes.
void draw_guessed_sizes(App& app, const picture::Rect& card, picture::Rect& area);

}  // namespace gridlens::ui
