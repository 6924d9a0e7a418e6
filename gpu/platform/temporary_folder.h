#pragma once

#include <filesystem>

namespace gridlens {

/// A new folder that only this user can enter, under $TMPDIR or /tmp. It is removed with this object.
class TemporaryFolder {
public:
    /// Throws Unsupported if the folder cannot be made.
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    /// A real path, with no links in it.
    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

}  // namespace gridlens
