// A scene whose launches are captured from a run of a whole program. It has code and a deck, and no sliders or buffers.
#pragma once

#include "app/scene/scene.h"

namespace gridlens::scene {

/// The scene's code and files, around this run of them. The deck opens on the first launch with a finding.
Scene with_capture(const Scene& scene, std::shared_ptr<const capture::Capture> capture);

/// Reads a capture file. `name` is for messages.
Scene scene_of_capture(std::string_view file_bytes, const std::string& name);

}  // namespace gridlens::scene
