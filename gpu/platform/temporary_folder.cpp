#include "gpu/platform/temporary_folder.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>

#include "gpu/base/error.h"
#include "gpu/platform/files.h"

namespace gridlens {

TemporaryFolder::TemporaryFolder() {
    const std::string setting = environment("TMPDIR"), parent = setting.empty() ? "/tmp" : setting;
    std::string name = parent + "/gridlens-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
        throw Unsupported(
            fmt::format("cannot make a temporary folder in {}: {}. Set TMPDIR to a folder that you can write.", parent,
                        std::generic_category().message(errno)));
    }
    path_ = std::filesystem::canonical(name);
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

}  // namespace gridlens
