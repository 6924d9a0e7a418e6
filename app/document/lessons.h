// The built-in lessons. They are ordinary scene files, linked into the program with their PTX.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/scene/scene.h"

namespace gridlens::document {

inline constexpr std::string_view opening_lesson = "vector-add";

struct Lesson {
    std::string id, title;
    std::string_view text;
};

const std::vector<Lesson>& lessons();

/// Whether `name` means a lesson: it is a lesson's id, and no file's name.
bool names_lesson(const std::string& name);

/// A scene file, or a lesson by its id. Throws BadInput where it is neither.
scene::Scene open_scene(const std::string& name);

/// The PTX that the build made for a source with this content key, if it made any.
std::optional<std::string_view> precompiled_ptx(std::string_view content_key);

}  // namespace gridlens::document
