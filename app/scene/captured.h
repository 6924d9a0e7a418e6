// A scene whose launches are captured from a run of a whole program. It has code and a deck, and no sliders or buffers.
#pragma once

#include "app/scene/scene.h"

namespace gridlens::scene {

/// The scene's code and files, around this run of them. The deck opens on the first launch with a finding.
Scene with_capture(const Scene& scene, std::shared_ptr<const capture::Capture> capture);

/// The run with the memory of only as many launches as fit in `most_bytes`, or in eight times that for those which the
/// deck shows. Its output is cut to `most_bytes` too.
capture::Capture lightened(capture::Capture run, const Deck& deck, u64 most_bytes);

/// The scene of a run that was read from the capture file `name`.
Scene scene_of_capture(const std::shared_ptr<const capture::Capture>& run, const std::string& name);

}  // namespace gridlens::scene
