// A scene that writes its launches out, as a page holds it.
#pragma once

#include "app/page_file/compile_ahead.h"

namespace gridlens::page_file {

/// What goes into a page for one scene or capture.
struct PublicScene {
    std::string text;                   ///< for page::Entry
    std::vector<std::string> contents;  ///< each completes "The page carries"
    /// The compiles that are still to run. They refer to nothing of the caller's but its tools.
    std::vector<std::function<void(Results&, Control&)>> compiles;
};

/// The deck's exercises, to change.
std::vector<scene::Exercise*> exercises_in(scene::Deck& deck);

/// `id` is the scene's in the page. Throws BadInput where the scene runs under no setting, or needs more than
/// `choices` allow.
PublicScene public_scene(scene::Scene scene, const std::string& id, const Choices& choices, const run::Tools& tools,
                         const Progress& progress, Control& control);

}  // namespace gridlens::page_file
