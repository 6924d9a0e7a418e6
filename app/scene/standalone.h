// Scene texts that need no other file.
#pragma once

#include "app/scene/scene.h"

namespace gridlens::scene {

/// The scene's title, code, carried headers, sliders, switches, buffers, launches and host calls, with `slide` as its
/// state. Nothing else of its file is in the text, and no comment. The scene writes its launches out.
std::string slide_scene_text(const Scene& scene, const Slide& slide);

}  // namespace gridlens::scene
