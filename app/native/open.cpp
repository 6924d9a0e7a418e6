#include "app/native/open.h"

#include <fmt/format.h>

#include "app/guess/proposal.h"
#include "app/native/tools.h"
#include "app/run/lessons.h"
#include "app/scene_file/scene_file.h"
#include "gpu/base/utf8.h"
#include "gpu/platform/files.h"
#include "gpu/source/rewrite.h"

namespace gridlens::native {
namespace {

scene::Scene scene_named(const std::string& name) {
    if (names_lesson(name)) return run::lesson_scene(*run::find_lesson(name));
    const std::filesystem::path path = name;
    if (scene_file::is_cuda_source(path)) return scene::bare_scene(read_text_file(path), absolute(path));
    if (std::error_code ignored; !exists(path, ignored) && !path.has_extension() && !path.has_parent_path()) {
        throw BadInput(
            fmt::format("there is no file or lesson named {}{}", name, scene::suggestion(name, run::lesson_ids())));
    }
    return scene_file::load(path);
}

}  // namespace

std::vector<std::filesystem::path> include_folders_of(std::span<const std::string> folders) {
    std::vector<std::filesystem::path> paths;
    for (const std::string& folder : folders) {
        if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored))
            throw BadInput(fmt::format("-I: {} is not a folder.", folder));
        paths.push_back(std::filesystem::absolute(folder));
    }
    return paths;
}

scene::Defines defines_of(std::span<const std::string> defines) {
    scene::Defines values;
    for (const std::string& define : defines) {
        const std::size_t sign = define.find('=');
        values[define.substr(0, sign)] =
            sign == std::string::npos ? "1" : source::plain_punctuation(normalized_text(define.substr(sign + 1)));
    }
    return values;
}

bool names_lesson(const std::string& name) {
    std::error_code ignored;
    return !std::filesystem::is_regular_file(name, ignored) && run::find_lesson(name) != nullptr;
}

scene::Scene open_scene(const std::string& name, const SourceChoice& choice) {
    scene::Scene scene = open_without_proposal(name, choice);
    if (!scene_file::is_cuda_source(name)) return scene;
    scene::SourceCode code = source_code_of(scene, std::filesystem::absolute(name));
    if (!code.path.empty()) code.name = name;
    Control control;
    return guess::propose_scene(code, tools().compiler, control);
}

scene::Scene open_without_proposal(const std::string& name, const SourceChoice& choice) {
    scene::Scene scene = scene_named(name);
    if (scene.capture() && !(choice.include_folders.empty() && choice.defines.empty()))
        throw BadInput(fmt::format("{} holds a program that is compiled already, so it takes no -I and no -D.", name));
    scene.include_folders = include_folders_of(choice.include_folders);
    for (const auto& [macro, value] : defines_of(choice.defines)) {
        if (std::ranges::count(value_names(scene), macro) > 0 && !awaits_proposal(scene))
            throw BadInput(fmt::format("-D: {0} is a slider or a switch of this scene. Use --set {0}=VALUE.", macro));
        scene.defines[macro] = value;
    }
    return scene;
}

std::filesystem::path save_path_for(const std::string& name, const scene::Scene& scene) {
    if (names_lesson(name) || scene.from_figure || scene.text.empty()) return {};
    return std::filesystem::absolute(name);
}

}  // namespace gridlens::native
