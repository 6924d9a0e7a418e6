// A private folder in which nvcc finds a source under fixed names. nvcc hands its arguments to a shell, which would
// run a `command` in a file's name, an include folder or a define; so none of those may be among them.
#pragma once

#include "gpu/compile/cache.h"
#include "gpu/compile/failure.h"
#include "gpu/compile/includes.h"

namespace gridlens::compile {

/// What the user's source is called in the PTX.
using ptx::source_file_name;

/// The folder is removed with this object.
class Workshop {
public:
    /// Throws BadInput for a define that is not one, or a header that is a pipe or a device.
    /// With `access`, nothing else of the user's is read, here or by a compiler under confinement().
    explicit Workshop(const Source& source, std::optional<FileAccess> access = {});
    Workshop(const Workshop&) = delete;
    Workshop& operator=(const Workshop&) = delete;
    ~Workshop();

    /// Where to run nvcc.
    const std::filesystem::path& folder() const { return folder_; }

    /// For nvcc; none if all files are open to it.
    std::optional<Confinement> confinement(const Nvcc& nvcc) const;

    /// The options that name the source, its defines and its include folders, and ask for the list of headers.
    std::vector<std::string> options() const;

    /// Adds a further source. `name` is one of ours, not the user's.
    void add(const std::string& name, std::string_view text) const;
    /// The options for its defines and include folders, of which number `first` is searched first.
    std::vector<std::string> include_options(std::size_t first) const;

    /// The user's header that debug information means by `path`; none if it is not in an include folder, or
    /// may not be read.
    std::optional<std::filesystem::path> users_header(std::string_view path) const;

    /// After nvcc: the headers that it read, and the places where a new header would hide one of them.
    std::vector<Dependency> headers() const;

    /// Whether a header of the user's changed while nvcc ran, so that the output may be of either version.
    bool changed_meanwhile(const std::vector<Dependency>& headers) const;

    /// nvcc's messages, with the user's names for the files.
    std::string in_users_names(std::string_view messages) const;

    /// Throws CompileError for such messages about these sources.
    [[noreturn]] void refuse(const std::string& messages, Texts sources) const;

    /// The PTX without this folder's path.
    std::string without_folder(std::string_view ptx) const;

private:
    void fill(const Source& source) const;
    void link_folders() const;

    std::filesystem::path root_, folder_;
    std::string name_, prelude_;
    std::vector<std::filesystem::path> include_folders_;
    std::optional<FileAccess> access_;
    Headers headers_;
};

}  // namespace gridlens::compile
