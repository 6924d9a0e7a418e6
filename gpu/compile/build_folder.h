// A private folder in which nvcc finds a source under fixed names. nvcc hands its arguments to a shell, which would
// run a `command` in a file's name, an include folder or a define; so none of those may be among them.
#pragma once

#include "gpu/compile/cache.h"
#include "gpu/compile/failure.h"
#include "gpu/compile/includes.h"
#include "gpu/compile/nvcc.h"
#include "gpu/platform/temporary_folder.h"

namespace gridlens::compile {

/// A header of this name among an input's own `headers` comes before the source.
inline constexpr const char* first_header_name = "gridlens_first.h";

/// The folder is removed with this object.
class BuildFolder {
public:
    /// Throws BadInput for a define that is not one, or a header that is a pipe or a device.
    /// With `access`, nothing else of the user's is read, here or by run().
    explicit BuildFolder(const source::CompileInput& input, std::optional<FileAccess> access = {});

    const std::filesystem::path& path() const { return folder_; }

    /// Adds a further source. `name` is one of ours, not the user's. A notebook's `%%` line is left out.
    void add(const std::string& name, std::string_view text) const;

    /// The options for the defines and the include folders, of which number `first` is searched first, after the
    /// input's own `headers`.
    std::vector<std::string> include_options(std::size_t first) const;

    /// Runs nvcc in this folder.
    ProcessResult run(const Nvcc& nvcc, const std::vector<std::string>& options, Control& control) const;

    /// Runs nvcc on one source, and has it list the headers that it reads. Throws BadInput if the encoding of one of
    /// them is in doubt, or if nvcc has misread it. `line_name` is what a #line directive calls the source.
    ProcessResult compile(const Nvcc& nvcc, std::vector<std::string> options, Control& control,
                          std::string_view line_name = {}) const;

    /// After compile(): the headers that nvcc read, and the places where a new header would hide one of them. None if
    /// one has changed since this folder was made, so that the output may be of either version.
    std::optional<std::vector<Dependency>> dependencies() const;

    /// The user's header that nvcc means by `path`; none if it is not in an include folder, or may not be read.
    std::optional<std::filesystem::path> users_header(std::string_view path) const;

    /// nvcc's messages, with the user's names for the files.
    std::string in_users_names(std::string_view messages) const;

    /// Throws CompileError for such messages about these sources.
    [[noreturn]] void refuse(const std::string& messages, NamedTexts sources) const;

    /// The PTX without this folder's path.
    std::string without_folder(std::string_view ptx) const;

private:
    void link_folders();
    std::vector<std::string> listed_headers() const;
    std::filesystem::path carried_folder() const { return root_.path() / "carried"; }

    TemporaryFolder root_;
    std::filesystem::path folder_;
    std::string name_, prelude_;
    std::vector<std::filesystem::path> include_folders_;
    std::optional<FileAccess> access_;
    Headers headers_;            ///< as bytes
    bool links_copies_ = false;  ///< nvcc finds decoded or edited copies of the headers, not the user's files
};

}  // namespace gridlens::compile
