// Files that the user names, which may turn out to be huge, endless or no text at all.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "gpu/base/numbers.h"

namespace gridlens {

inline constexpr u64 most_file_bytes = u64{256} << 20, most_text_bytes = u64{32} << 20;

/// Throws as read_file() does, and Unsupported for more than `most_bytes`. A pipe needs a writer within two seconds.
std::string read_at_most(const std::filesystem::path& path, u64 most_bytes);

/// None for anything but a regular file that can be read.
std::optional<std::string> read_if_regular(const std::filesystem::path& path, u64 most_bytes = most_file_bytes);

/// A source, or other text that people write, as decode_source() gives it.
std::string read_text_file(const std::filesystem::path& path);

/// Throws BadInput if what the file `name` holds does not start as text does.
void require_text(std::string_view text, std::string_view name);

/// In lower case: ".cu".
std::string extension_of(const std::filesystem::path& path);

}  // namespace gridlens
