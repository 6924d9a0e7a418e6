// The built-in lessons. They are ordinary scene files, linked into the program with their PTX.
#pragma once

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
std::vector<std::string> lesson_ids();
/// Null if no lesson has this id.
const Lesson* find_lesson(std::string_view id);

scene::Scene lesson_scene(const Lesson& lesson);

/// Whether the scene is a built-in lesson itself, with the lesson's own code. No file is, whatever it holds.
bool is_built_in(const scene::Scene& scene);

}  // namespace gridlens::run
