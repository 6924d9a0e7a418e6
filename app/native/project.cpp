#include "app/native/project.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/native/open.h"
#include "app/scene_file/parts.h"
#include "app/scene_file/scene_file.h"
#include "gpu/platform/files.h"
#include "gpu/source/directives.h"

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

/// Adds a program of a notebook or a Python file, with the cells that it is built from.
void add_part(compile::Project& project, const scene_file::Part& part, const fs::path& folder) {
    project.sources.push_back({part.name, part.code, folder});
    for (const auto& [name, code] : part.linked) project.sources.push_back({name, code, folder});
    project.headers.insert(part.headers.begin(), part.headers.end());
}

}  // namespace

bool is_source_file(const fs::path& path) { return has_extension(path, {".cu", ".cpp", ".cc", ".cxx", ".c"}); }

bool may_be_program(const fs::path& path) { return is_source_file(path) || has_extension(path, {".ipynb"}); }

std::vector<fs::path> sources_in(const fs::path& folder) {
    std::vector<fs::path> sources, notebooks;
    for (auto entry = fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied);
         entry != fs::recursive_directory_iterator(); ++entry) {
        const std::string name = entry->path().filename().string();
        if (name.starts_with('.') || name == "__MACOSX" || name == "CMakeFiles") {
            entry.disable_recursion_pending();
        } else if (std::error_code ignored; may_be_program(name) && entry->is_regular_file(ignored)) {
            (is_source_file(name) ? sources : notebooks).push_back(entry->path());
        }
    }
    if (sources.empty()) sources = std::move(notebooks);
    std::ranges::sort(sources);
    return sources;
}

compile::Project project_of(std::span<const fs::path> files, const BuildChoice& choice, const fs::path& base) {
    compile::Project project = {.flags = choice.flags};
    if (choice.relaxed_constexpr) compile::apply({"--expt-relaxed-constexpr"}, project.flags);
    std::vector<compile::SourceFile> sources;
    for (const fs::path& file : files) {
        const fs::path folder = fs::absolute(file).parent_path();
        const std::string name = base.empty() ? file : file.lexically_relative(base);
        if (has_extension(file, {".h", ".cuh", ".hpp"})) {
            project.include_folders.push_back(folder);
        } else if (scene_file::has_parts(file)) {
            add_part(project, program_numbered(scene_file::parts_of(read_text_file(file), name), choice.part), folder);
        } else {
            sources.push_back({name, read_text_file(file), folder});
        }
    }
    std::ranges::copy_if(sources, std::back_inserter(project.sources),
                         [&](const auto& source) { return !is_included(source, sources); });
    if (project.sources.empty()) throw BadInput("There is no source file to compile: a program needs one with main().");
    std::ranges::move(include_folders_of(choice.include_folders), std::back_inserter(project.include_folders));
    project.defines = defines_of(choice.defines);
    // nvcc reads the runtime's header before the defines, so this one is taken as the flag that it stands for.
    if (project.defines.erase("CUDA_API_PER_THREAD_DEFAULT_STREAM") != 0) project.flags.per_thread_streams = true;
    return project;
}

compile::Project project_of(const scene::Scene& scene, const fs::path& code_file) {
    compile::Project project = {.include_folders = scene.include_folders, .defines = scene.defines};
    scene_file::Part part = {scene.source_name, scene.code, scene.headers};
    if (scene_file::has_parts(code_file))
        part.linked = part_numbered(scene_file::parts_in(code_file), scene.part.number).linked;
    add_part(project, part, scene.folder);
    return project;
}

void carry_build(scene::Scene& scene, const compile::Project& project) {
    scene.headers.insert(project.headers.begin(), project.headers.end());
    std::vector<fs::path> folders = {scene.folder};
    for (const fs::path& folder : project.include_folders) folders.push_back(fs::absolute(folder));
    scene_file::add_headers(scene.headers, scene.code, folders);
    for (const auto& [name, value] : project.defines) scene.code.insert(0, fmt::format("#define {} {}\n", name, value));
}

}  // namespace gridlens::native
