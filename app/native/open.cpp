#include "app/native/open.h"

#include <fmt/format.h>

#include "app/guess/proposal.h"
#include "app/native/tools.h"
#include "app/run/lessons.h"
#include "app/scene_file/parts.h"
#include "app/scene_file/scene_file.h"
#include "gpu/base/utf8.h"
#include "gpu/platform/files.h"
#include "gpu/source/rewrite.h"

namespace gridlens::native {
namespace {

/// Makefiles name a toolkit's headers, such as /usr/local/cuda/include, whether or not this computer has them.
/// Gridlens's nvcc must use its own.
bool is_toolkit_folder(const std::filesystem::path& folder) {
    std::error_code ignored;
    if (std::filesystem::exists(folder, ignored)) return std::filesystem::exists(folder / "crt/host_config.h", ignored);
    const std::filesystem::path plain = (folder / "").lexically_normal().parent_path();
    return plain.is_absolute() && plain.filename() == "include" && plain.string().find("/cuda") != std::string::npos;
}

scene::Scene scene_of_part(const std::filesystem::path& path, u32 number) {
    const std::vector<scene_file::Part> parts = scene_file::parts_in(path);
    return scene_file::with_part(scene::bare_scene("", absolute(path)), part_numbered(parts, number));
}

scene::Scene scene_named(const std::string& name, u32 part) {
    if (scene_file::has_parts(name)) return scene_of_part(name, part);
    if (part != 0) throw BadInput(fmt::format("--part is for a notebook or a Python file, and {} is neither.", name));
    if (names_lesson(name)) return run::lesson_scene(*run::find_lesson(name));
    const std::filesystem::path path = name;
    if (scene_file::is_cuda_source(path)) {
        const std::string code = read_text_file(path);
        scene_file::refuse_python_kernels(code, name);
        return scene::bare_scene(code, absolute(path));
    }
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
        if (is_toolkit_folder(folder)) continue;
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
    scene::Scene scene = scene_named(name, choice.part);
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
