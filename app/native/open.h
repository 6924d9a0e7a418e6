// Opens what the user names: a lesson, a scene file, a figure, a capture, or CUDA source.
#pragma once

#include <span>

#include "app/scene/scene.h"

namespace gridlens::native {

/// What the user says about a source besides its name.
struct SourceChoice {
    std::vector<std::string> include_folders;
    std::vector<std::string> defines;  ///< "NAME=VALUE", or "NAME" for 1
    u32 part = 0;                      ///< of a notebook or a Python file, from 1; 0 lets Gridlens choose
};

/// The folders of -I, as absolute paths. Throws BadInput for one that is not there.
std::vector<std::filesystem::path> include_folders_of(std::span<const std::string> folders);
/// The macros of -D.
scene::Defines defines_of(std::span<const std::string> defines);

/// Whether `name` means a lesson: it is a lesson's id, and no file's name.
bool names_lesson(const std::string& name);

/// CUDA source gets a proposed scene. Throws BadInput where `name` is nothing that Gridlens opens.
scene::Scene open_scene(const std::string& name, const SourceChoice& choice = {});

/// As open_scene(), but CUDA source is not compiled: its scene awaits a proposal.
scene::Scene open_without_proposal(const std::string& name, const SourceChoice& choice = {});

/// The file that Save writes for the scene that was opened as `name`; empty for a lesson, a figure or a capture file.
std::filesystem::path save_path_for(const std::string& name, const scene::Scene& scene);

}  // namespace gridlens::native
