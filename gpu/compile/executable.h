// A whole program, host code and all, linked against a CUDA runtime of the caller's.
#pragma once

#include "gpu/compile/workshop.h"

namespace gridlens::compile {

struct SourceFile {
    std::string name;  ///< for messages, and for __FILE__
    std::string text;
    std::filesystem::path folder;  ///< where its headers are looked for first; empty for none
    bool operator==(const SourceFile&) const = default;
};

struct Project {
    std::vector<SourceFile> sources;  ///< CUDA, or by their extension C or C++
    std::vector<std::filesystem::path> include_folders;
    std::map<std::string, std::string> defines;
    std::optional<FileAccess> access;  ///< with this, the compiler is confined
};

/// The CUDA runtime that a program is built with.
struct Runtime {
    std::string_view library;       ///< a static one
    std::string_view host_options;  ///< for the host compiler, with commas between them
    std::string_view link_options;  ///< for the linker, likewise
};

/// The runtime has a function of this name, with which relocatable device code registers itself.
inline constexpr std::string_view linked_code_hook = "gridlens_register_linked";

/// It is removed with this object. Its device code is PTX with DWARF, and its host code has a DWARF 4 line table.
class Executable {
public:
    /// Throws CompileError, or Unsupported where there is no nvcc.
    Executable(Project project, const Runtime& runtime, Control& control);

    std::filesystem::path path() const;
    const Project& project() const { return project_; }

    /// The file of the user's that debug information means by `path`; none for any other.
    std::optional<SourceFile> users_file(std::string_view path) const;

private:
    void build(bool relocatable, const Runtime& runtime, Control& control) const;
    void run_nvcc(const std::vector<std::string>& options, Control& control) const;

    Project project_;
    Workshop workshop_;
};

}  // namespace gridlens::compile
