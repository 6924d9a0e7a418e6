// The headers that a source may include, found without a compiler. A compiler knows only those of one set of defines,
// whereas a saved scene needs those of every switch, and a watcher also those that do not exist yet. So no macro is
// expanded, and an #include counts unless a plain #if 0 or the like rules it out.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "gpu/platform/confinement.h"

namespace gridlens::compile {

/// The content of each path; none where nothing can be read.
using Headers = std::map<std::filesystem::path, std::optional<std::string>>;

/// None for anything but a regular file of a source's size that `access`, if there is one, allows.
std::optional<std::string> header_bytes(const std::filesystem::path& path, const std::optional<FileAccess>& access);

/// The bytes of the headers in these folders that `text` leads to, and the other places where one in quotes would be
/// found.
Headers header_bytes_of(std::string_view text, std::span<const std::filesystem::path> folders,
                        const std::optional<FileAccess>& access);

/// header_bytes_of() as decoded text. A header that decode_source() refuses ends in an #error with the reason, so that
/// a copy of it can be kept but never compiled.
Headers headers_of(std::string_view text, std::span<const std::filesystem::path> folders);

/// The paths of headers_of(), whether or not the files exist. Empty if `folder` is.
std::set<std::filesystem::path> header_places(std::string_view text, const std::filesystem::path& folder);

}  // namespace gridlens::compile
