// From the author's scenes to the bundle of a page, and the words that say what went in.
#pragma once

#include "app/page/bundle.h"
#include "app/page_file/choices.h"

namespace gridlens::page_file {

struct Packed {
    page::Bundle bundle;
    std::string manifest;  ///< whole sentences, a line each
};

/// Throws what pack() would for too many combinations, or for a capture that `choices` do not allow. It compiles
/// nothing.
void check_scenes(std::span<const scene::Scene> scenes, const Choices& choices);

/// There must be a scene, and each has its deck. Throws BadInput or Unsupported, naming the scene.
Packed pack(std::span<const scene::Scene> scenes, const Choices& choices, const run::Tools& tools, Control& control,
            const Progress& progress = {});

}  // namespace gridlens::page_file
