#include "app/native/project.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/scene_file/scene_file.h"
#include "gpu/base/utf8.h"
#include "gpu/platform/files.h"
#include "gpu/source/directives.h"
#include "gpu/source/rewrite.h"

namespace gridlens::native {
namespace {

namespace fs = std::filesystem;

bool has_extension(const fs::path& path, std::initializer_list<std::string_view> extensions) {
    return std::ranges::find(extensions, extension_of(path)) != extensions.end();
}

/// A source that another includes would be defined twice if it were compiled as well.
bool is_included(const compile::SourceFile& source, const std::vector<compile::SourceFile>& sources) {
    const auto names_it = [name = fs::path(source.name).filename()](const source::Include& include) {
        return include.quoted && fs::path(include.name).filename() == name;
    };
    return std::ranges::any_of(sources, [&](const compile::SourceFile& other) {
        return &other != &source && std::ranges::any_of(source::includes_in(other.text), names_it);
    });
}

/// Makefiles name a toolkit's headers, such as /usr/local/cuda/include, whether or not this computer has them.
/// Gridlens's nvcc must use its own.
bool is_toolkit_folder(const fs::path& folder) {
    std::error_code ignored;
    if (fs::exists(folder, ignored)) return fs::exists(folder / "crt/host_config.h", ignored);
    const fs::path plain = (folder / "").lexically_normal().parent_path();
    return plain.is_absolute() && plain.filename() == "include" && plain.string().find("/cuda") != std::string::npos;
}

}  // namespace

bool is_source_file(const fs::path& path) { return has_extension(path, {".cu", ".cpp", ".cc", ".cxx", ".c"}); }

std::vector<fs::path> sources_in(const fs::path& folder) {
    std::vector<fs::path> sources;
    for (auto entry = fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied);
         entry != fs::recursive_directory_iterator(); ++entry) {
        const std::string name = entry->path().filename().string();
        if (name.starts_with('.') || name == "__MACOSX" || name == "CMakeFiles") {
            entry.disable_recursion_pending();
        } else if (std::error_code ignored; is_source_file(name) && entry->is_regular_file(ignored)) {
            sources.push_back(entry->path());
        }
    }
    std::ranges::sort(sources);
    return sources;
}

compile::Project project_of(std::span<const fs::path> files, const BuildChoice& choice, const fs::path& base) {
    compile::Project project = {.flags = choice.flags};
    if (choice.relaxed_constexpr) compile::apply({"--expt-relaxed-constexpr"}, project.flags);
    std::vector<compile::SourceFile> sources;
    for (const fs::path& file : files) {
        const fs::path folder = fs::absolute(file).parent_path();
        if (has_extension(file, {".h", ".cuh", ".hpp"})) {
            project.include_folders.push_back(folder);
        } else {
            sources.push_back(
                {(base.empty() ? file : file.lexically_relative(base)).string(), read_text_file(file), folder});
        }
    }
    std::ranges::copy_if(sources, std::back_inserter(project.sources),
                         [&](const auto& source) { return !is_included(source, sources); });
    if (project.sources.empty()) throw BadInput("There is no source file to compile: a program needs one with main().");
    for (const std::string& folder : choice.include_folders) {
        if (is_toolkit_folder(folder)) continue;
        if (std::error_code ignored; !fs::is_directory(folder, ignored))
            throw BadInput(fmt::format("-I: {} is not a folder.", folder));
        project.include_folders.emplace_back(folder);
    }
    for (const std::string& define : choice.defines) {
        const std::size_t sign = define.find('=');
        project.defines[define.substr(0, sign)] =
            sign == std::string::npos ? "1" : source::plain_punctuation(normalized_text(define.substr(sign + 1)));
    }
    // nvcc reads the runtime's header before the defines, so this one is taken as the flag that it stands for.
    if (project.defines.erase("CUDA_API_PER_THREAD_DEFAULT_STREAM") != 0) project.flags.per_thread_streams = true;
    return project;
}

void carry_build(scene::Scene& scene, const compile::Project& project) {
    std::vector<fs::path> folders = {scene.folder};
    for (const fs::path& folder : project.include_folders) folders.push_back(fs::absolute(folder));
    scene_file::add_headers(scene.headers, scene.code, folders);
    for (const auto& [name, value] : project.defines) scene.code.insert(0, fmt::format("#define {} {}\n", name, value));
}

}  // namespace gridlens::native
