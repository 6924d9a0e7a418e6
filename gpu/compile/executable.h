// A whole program, host code and all, linked against a CUDA runtime of the caller's.
#pragma once

#include <mutex>

#include "gpu/compile/build_folder.h"
#include "gpu/compile/nvcc_flags.h"
#include "gpu/ptx/usage.h"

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
    BuildFlags flags;
    std::optional<FileAccess> access;            ///< with this, the compiler is confined
    std::map<std::string, std::string> headers;  ///< texts by name, which are found before any file
};

/// The CUDA runtime that a program is built with.
struct Runtime {
    std::string_view library;  ///< a static one
    std::string host_options;  ///< for the host compiler, with commas between them
    std::string link_options;  ///< for the linker, with commas between them
    /// Texts by name. They are found after the user's headers, and before the toolkit's.
    std::map<std::string, std::string> headers;
    std::string first_header;  ///< comes before each source; empty for none
};

/// The oldest GPU that CUDA 13 compiles for.
inline constexpr int oldest_capability = 75;

/// The runtime has a function of this name, with which relocatable device code registers itself.
inline constexpr std::string_view linked_code_hook = "gridlens_register_linked";

/// The program's file is removed with this object. The device code in it is PTX with DWARF. The host code is optimised,
/// and has DWARF 4 for its lines and its inlined calls.
class Executable {
public:
    /// Throws CompileError, or Unsupported where there is no nvcc.
    Executable(Project project, const Runtime& runtime, Control& control);

    /// How the build differs from nvcc's own, in whole sentences.
    std::vector<std::string> notes;

    std::filesystem::path path() const;
    /// What the program is to find in argv[0]: "./prog" for prog.cu.
    std::string name() const;
    /// Whether the program's own code names one of these C functions.
    bool calls_any(std::span<const char* const> functions) const;
    const Project& project() const { return project_; }

    /// The file of the user's that debug information means by `path`; none for any other.
    std::optional<SourceFile> users_file(std::string_view path) const;

    /// What the kernel takes in an optimised build for the modelled GPU, which the first call makes. None if that
    /// build fails or lacks the kernel.
    std::optional<ptx::Usage> usage_of(std::string_view entry, Control& control) const;
    /// The optimised PTX of the source that has this kernel, which the first call compiles; empty if there is none.
    std::string release_ptx(std::string_view entry, Control& control) const;

private:
    /// A source with device code.
    struct DeviceSource {
        std::vector<std::string> options;   ///< those that the debug build and the optimised one share
        std::optional<std::string> report;  ///< of ptxas, once the optimised build is made
        std::optional<std::string> release_ptx;
    };

    void build(bool relocatable, const Runtime& runtime, Control& control);
    /// Gives the bytes of the source's object file.
    std::string compile_source(std::size_t number, bool relocatable, const Runtime& runtime, Control& control);
    std::vector<std::string> library_options() const;
    const std::string& report_on(DeviceSource& source, Control& control) const;
    Nvcc nvcc() const { return required_nvcc(project_.sources.at(0).name); }
    void require_success(const ProcessResult& result) const;

    Project project_;
    BuildFolder folder_;
    mutable std::mutex reports_mutex_;
    mutable std::vector<DeviceSource> device_sources_;
};

}  // namespace gridlens::compile
