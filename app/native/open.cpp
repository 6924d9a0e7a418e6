#include "app/native/open.h"

#include <fmt/format.h>

#include "app/guess/proposal.h"
#include "app/native/tools.h"
#include "app/run/lessons.h"
#include "app/scene_file/scene_file.h"
#include "gpu/platform/files.h"

namespace gridlens::native {

bool names_lesson(const std::string& name) {
    std::error_code ignored;
    return !std::filesystem::is_regular_file(name, ignored) && run::find_lesson(name) != nullptr;
}

scene::Scene open_scene(const std::string& name) {
    if (!scene_file::is_cuda_source(name)) return open_without_proposal(name);
    Control control;
    const std::filesystem::path file = std::filesystem::absolute(name);
    return guess::propose_scene({name, read_text_file(name), file, file.parent_path()}, tools().compiler, control);
}

scene::Scene open_without_proposal(const std::string& name) {
    if (names_lesson(name)) return run::lesson_scene(*run::find_lesson(name));
    const std::filesystem::path path = name;
    if (scene_file::is_cuda_source(path)) return scene::bare_scene(read_text_file(path), absolute(path));
    if (std::error_code ignored; !exists(path, ignored) && !path.has_extension() && !path.has_parent_path()) {
        throw BadInput(
            fmt::format("there is no file or lesson named {}{}", name, scene::suggestion(name, run::lesson_ids())));
    }
    return scene_file::load(path);
}

std::filesystem::path save_path_for(const std::string& name, const scene::Scene& scene) {
    if (names_lesson(name) || scene.from_figure || scene.text.empty()) return {};
    return std::filesystem::absolute(name);
}

}  // namespace gridlens::native
