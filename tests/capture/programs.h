// Whole programs, built and run as `gridlens capture` does it.
#pragma once

#include "app/native/project.h"
#include "gpu/capture/server/run.h"
#include "tests/support/folders.h"

namespace gridlens::test {

/// With their output collected.
inline capture::Capture captured(const compile::Project& project, capture::RunOptions options = {}) {
    Control control;
    if (!options.input) options.input = "";
    return capture::run_program(*capture::build_program(project, control), options, control);
}

/// A source file, or a folder of them.
inline capture::Capture captured_file(const std::filesystem::path& path, const capture::RunOptions& options = {}) {
    const bool folder = std::filesystem::is_directory(path);
    compile::Project project =
        native::project_of(folder ? native::sources_in(path) : std::vector{path}, {}, path.parent_path());
    if (folder) project.include_folders.push_back(path / "include");
    return captured(project, options);
}

inline capture::Capture captured_text(std::string_view source, const capture::RunOptions& options = {}) {
    return captured({.sources = {{"prog.cu", std::string(source)}}}, options);
}

/// "out-of-bounds: Thread 5 ...", for each.
inline std::vector<std::string> finding_texts(const capture::Capture& run) {
    std::vector<std::string> texts;
    texts.reserve(run.findings.size());
    for (const capture::ProgramFinding& found : run.findings) {
        texts.push_back(std::string(findings::name_of(found.finding.kind)) + ": " + found.finding.message);
    }
    return texts;
}

}  // namespace gridlens::test
