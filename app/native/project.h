// A whole program's files, as the command line or the window names them.
#pragma once

#include <span>

#include "app/native/open.h"
#include "gpu/compile/executable.h"

namespace gridlens::native {

/// What is given besides the sources.
struct BuildChoice : SourceChoice {
    bool relaxed_constexpr = false;
    compile::BuildFlags flags;
};

/// Whether the extension is that of a CUDA, C or C++ source.
bool is_source_file(const std::filesystem::path& path);

/// Whether it is that, or a notebook's.
bool may_be_program(const std::filesystem::path& path);

/// The sources in a folder and below it, in order of name, leaving out what is hidden and a build's own files. Without
/// any, the notebooks.
std::vector<std::filesystem::path> sources_in(const std::filesystem::path& folder);

/// Messages call each source by its path from `base`, or as it is given. Headers among `files` are left to the
/// sources that include them. Throws BadInput.
compile::Project project_of(std::span<const std::filesystem::path> files, const BuildChoice& choice,
                            const std::filesystem::path& base = {});

/// The program that a scene's code is, as it stands. `code_file` is where that code came from, or empty.
compile::Project project_of(const scene::Scene& scene, const std::filesystem::path& code_file);

/// Puts into the scene what its code had from the program's build: the defines, and the include folders' headers.
void carry_build(scene::Scene& scene, const compile::Project& project);

}  // namespace gridlens::native
