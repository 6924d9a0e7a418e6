// Opens what the user names: a lesson, a scene file, a figure, a capture, or CUDA source.
#pragma once

#include "app/scene/scene.h"

namespace gridlens::native {

/// Whether `name` means a lesson: it is a lesson's id, and no file's name.
bool names_lesson(const std::string& name);

/// CUDA source gets a proposed scene. Throws BadInput where `name` is nothing that Gridlens opens.
scene::Scene open_scene(const std::string& name);

/// As open_scene(), but CUDA source is not compiled: its scene awaits a proposal.
scene::Scene open_without_proposal(const std::string& name);

/// The file that Save writes for the scene that was opened as `name`; empty for a lesson, a figure or a capture file.
std::filesystem::path save_path_for(const std::string& name, const scene::Scene& scene);

}  // namespace gridlens::native
