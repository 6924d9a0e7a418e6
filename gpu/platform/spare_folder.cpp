#include "gpu/platform/spare_folder.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "gpu/platform/files.h"

namespace gridlens {

std::filesystem::path spare_folder() {
    static const std::filesystem::path folder = [] {
        std::filesystem::path parent = environment("TMPDIR");
        if (!parent.is_absolute() || ::access(parent.c_str(), W_OK | X_OK) != 0) parent = "/tmp";
        std::string name = parent / fmt::format("gridlens-{}", ::getuid());
        ::mkdir(name.c_str(), 0700);
        // Another user's folder, or a link to one, could feed us their code.
        struct stat found{};
        if (::lstat(name.c_str(), &found) == 0 && S_ISDIR(found.st_mode) && found.st_uid == ::getuid() &&
            ::chmod(name.c_str(), 0700) == 0) {
            return name;
        }
        name += "-XXXXXX";
        return ::mkdtemp(name.data()) != nullptr ? name : "/proc/none";
    }();
    return folder;
}

bool can_write_in(std::filesystem::path folder) {
    std::error_code ignored;
    while (folder.has_relative_path() && !std::filesystem::exists(std::filesystem::symlink_status(folder, ignored)))
        folder = folder.parent_path();
    return std::filesystem::is_directory(folder, ignored) && ::access(folder.c_str(), W_OK | X_OK) == 0;
}

}  // namespace gridlens
