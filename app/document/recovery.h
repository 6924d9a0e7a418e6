// Unsaved work, kept as scene files so that it outlives a crash. Each running window locks the one that is its own.
// Beside NAME.toml, NAME.origin names the files that the work belongs to. Only the user may read any of them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/document/origin.h"
#include "gpu/platform/file_lock.h"

namespace gridlens::document {

class Recovery {
public:
    explicit Recovery(std::filesystem::path folder);

    /// Throws BadInput where the folder cannot be written.
    void keep(const std::string& scene_text, const std::optional<Origin>& origin = {});
    /// Removes the kept work, which has been saved or is not worth keeping.
    void discard();
    /// Leaves the work to be found, as a crash would; the next keep() starts a new file.
    void release();

    /// The work that no running window owns, newest first.
    std::vector<std::filesystem::path> abandoned() const;
    /// Reads one of the abandoned files. Work whose origin is missing or damaged is still whole, and has no file.
    /// Throws BadInput.
    static UnsavedWork read(const std::filesystem::path& file);
    static void remove(const std::filesystem::path& file);

private:
    std::filesystem::path folder_, file_;
    std::optional<FileLock> lock_;
};

}  // namespace gridlens::document
