// Compiler output on disk. An entry counts only while it is whole and the files it was made from are unchanged.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::compile {

struct Dependency {
    std::filesystem::path path;  ///< a missing file is a state like any other
    bool by_content = true;      ///< false for the toolchain's many files, whose size and date are enough
};

/// A text that changes when the file does.
std::string fingerprint(const Dependency& file);

std::optional<std::string> read_entry(const std::filesystem::path& entry);

/// Writes the whole entry or nothing. Old entries then give way to it, if the cache has grown too large.
void write_entry(const std::filesystem::path& entry, const std::vector<Dependency>& files, std::string_view content);

/// Removes the oldest of the entries beside this one, and with its extension, until they fit in `most_bytes`.
void trim_around(const std::filesystem::path& entry, u64 most_bytes);

}  // namespace gridlens::compile
