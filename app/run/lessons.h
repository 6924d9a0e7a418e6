// The built-in lessons. They are ordinary scene files, linked into the program with their PTX.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/scene/scene.h"

namespace gridlens::run {

inline constexpr std::string_view opening_lesson = "vector-add";

struct Lesson {
    std::string id, title;
    std::string_view text;
};

const std::vector<Lesson>& lessons();

/// Whether `name` means a lesson: it is a lesson's id, and no file's name.
bool names_lesson(const std::string& name);

/// Whether the scene is a built-in lesson itself, with the lesson's own code. No file is, whatever it holds.
bool is_built_in(const scene::Scene& scene);

/// By its extension.
bool is_cuda_source(const std::filesystem::path& path);

/// A scene file, a lesson by its id, or a proposal for CUDA source. Throws BadInput where it is none of these.
scene::Scene open_scene(const std::string& name);

/// The PTX that the build made for a source with this content key, if it made any.
std::optional<std::string_view> precompiled_ptx(std::string_view content_key);

}  // namespace gridlens::run
