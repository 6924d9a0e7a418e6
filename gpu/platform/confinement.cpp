#include "gpu/platform/confinement.h"

#include <algorithm>
#include <array>

#include "gpu/platform/files.h"
#include "gpu/platform/sandbox.h"

namespace gridlens {
namespace fs = std::filesystem;
namespace {

bool is_below(const fs::path& path, const fs::path& folder) { return is_within(path, folder) && path != folder; }

bool is_named_as_header(const fs::path& path) {
    constexpr std::array extensions = {".h", ".cuh", ".hpp", ".hh", ".hxx", ".hu", ".inl", ".inc", ".tcc", ".tpp"};
    return std::ranges::count(extensions, extension_of(path)) != 0;
}

}  // namespace

std::optional<std::string> confinement_problem() {
    if (landlock_version() == 0) return "its kernel does not offer Landlock (Linux 5.13 or newer)";
    if (!has_system_call_filters()) return "its kernel does not offer seccomp filters";
    return std::nullopt;
}

bool FileAccess::allows(const fs::path& path) const {
    std::error_code missing;
    const fs::path real = fs::canonical(path, missing);
    const auto opens_it = [&](const fs::path& folder) {
        const auto hides_it = [&](const fs::path& secret) {
            return is_within(real, secret) && is_below(secret, folder);
        };
        return is_within(real, folder) && std::ranges::none_of(secrets, hides_it);
    };
    return !missing && (std::ranges::any_of(open, opens_it) ||
                        (is_named_as_header(real) && std::ranges::any_of(header_folders, opens_it)));
}

bool FileAccess::holds_secret(const fs::path& folder) const {
    return std::ranges::any_of(secrets, [&](const fs::path& secret) { return is_below(secret, folder); });
}

bool is_within(const fs::path& path, const fs::path& folder) {
    return !folder.empty() &&
           std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

}  // namespace gridlens
