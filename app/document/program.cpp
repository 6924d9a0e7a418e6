#include "app/document/program.h"

#include "app/document/lessons.h"
#include "gpu/core/files.h"

namespace gridlens::document {
namespace {

/// Headers that a scene carries become files, in a folder named after their content.
std::filesystem::path folder_of_headers(const std::map<std::string, std::string>& headers) {
    const auto folder = cache_folder() / "headers" / compile::content_key({.defines = headers});
    for (const auto& [name, text] : headers) {
        std::error_code reported_by_the_write;
        std::filesystem::create_directories((folder / name).parent_path(), reported_by_the_write);
        write_file(folder / name, text);
    }
    return folder;
}

}  // namespace

std::shared_ptr<const ptx::Program> compile_scene(const scene::Scene& scene, compile::Source source, Control& control) {
    if (const auto ptx = precompiled_ptx(compile::content_key(source))) return compile::load_program(*ptx, source.text);
    if (!scene.headers.empty())
        source.include_folders.insert(source.include_folders.begin(), folder_of_headers(scene.headers));
    return compile::load_program(compile::to_ptx(source, cache_folder() / "ptx", control), source.text);
}

}  // namespace gridlens::document
