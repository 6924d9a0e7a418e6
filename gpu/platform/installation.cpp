#include "gpu/platform/installation.h"

#include <unistd.h>

#include "gpu/base/text.h"
#include "gpu/platform/files.h"

namespace gridlens {
namespace fs = std::filesystem;

bool is_program(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
}

fs::path program_on_path(std::string_view name) {
    for (const fs::path folder : split(environment("PATH"), ':')) {
        if (folder.is_absolute() && is_program(folder / name)) return folder / name;
    }
    return {};
}

std::optional<fs::path> installed_tool(std::string_view name) {
    std::error_code ignored;
    const fs::path bin = fs::read_symlink("/proc/self/exe", ignored).parent_path();
    // The real path, because the link exists to get round one that the compiler cannot take.
    for (const fs::path& folder : {fs::canonical(bin / "../lib/gridlens/runtime/bin", ignored), bin}) {
        if (folder.is_absolute() && is_program(folder / name)) return folder / name;
    }
    return std::nullopt;
}

}  // namespace gridlens
