// What code that nobody trusts may reach, while it is compiled and while it runs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gridlens {

/// A confined process has no network, signals no other process, and inherits no descriptor that it is not handed.
/// Besides the paths here, it can read only the system's programs, libraries and headers.
struct Confinement {
    std::vector<std::filesystem::path> readable;  ///< files, and folders with all that is in them
    std::filesystem::path writable;               ///< a folder
    bool is_compiler = false;                     ///< a compiler may start programs, and list any folder
};

/// Why this system cannot confine a process, as a clause; none if it can.
std::optional<std::string> confinement_problem();

/// The user's files that a confined program may be built from. The paths in it are real ones, with no links.
struct FileAccess {
    std::vector<std::filesystem::path> open;            ///< files, and folders with all that is in them
    std::vector<std::filesystem::path> header_folders;  ///< open only for the files that are named as headers
    std::vector<std::filesystem::path> secrets;         ///< files and folders that stay closed inside either kind

    /// Judges the file that `path` leads to.
    bool allows(const std::filesystem::path& path) const;
    /// Whether a secret lies below this real path.
    bool holds_secret(const std::filesystem::path& folder) const;
};

/// Whether `path` is `folder` or lies below it, going by their names alone.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace gridlens
