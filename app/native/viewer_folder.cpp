#include "app/native/viewer_folder.h"

#include <fmt/format.h>

#include "gpu/platform/files.h"

namespace gridlens::native {

std::filesystem::path viewer_folder(Control& /*control*/) {
    std::error_code ignored;
    std::filesystem::path folder = environment("GRIDLENS_VIEWER");
    if (folder.empty())
        folder = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() /
                 "share/gridlens/viewer";
    if (is_directory(folder, ignored)) return folder;
    throw Unsupported(fmt::format(
        "A page needs the viewer, which is not in {}. In a checkout, `./run viewer` builds it.", folder.string()));
}

}  // namespace gridlens::native
