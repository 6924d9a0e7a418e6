// Whole files in and out. Failures throw BadInput with the path and the system's reason.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "gpu/base/numbers.h"

namespace gridlens {

inline constexpr u64 most_file_bytes = u64{256} << 20, most_text_bytes = u64{32} << 20;

/// A file that the user names may be huge or endless, so this throws Unsupported for more than `most_bytes`. A pipe
/// needs a writer within two seconds.
std::string read_file(const std::filesystem::path& path, u64 most_bytes = most_file_bytes);

/// None for anything but a regular file that can be read.
std::optional<std::string> read_if_regular(const std::filesystem::path& path, u64 most_bytes = most_file_bytes);

/// A source, or other text that people write, as decode_source() gives it.
std::string read_text_file(const std::filesystem::path& path);

/// Throws BadInput if what the file `name` holds does not start as text does.
void require_text(std::string_view text, std::string_view name);

/// In lower case: ".cu".
std::string extension_of(const std::filesystem::path& path);

/// Atomic: after a failure or a crash, `path` holds either its old bytes or all of the new ones.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Whether both paths lead to one file or folder; false if either is missing.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

bool can_read(const std::filesystem::path& path);
bool can_write(const std::filesystem::path& path);

/// Throws as write_file() would, if the permissions of the file or its folder forbid that.
void require_writable(const std::filesystem::path& path);

/// What a shell means by ~: $HOME, or without it the home of the user's account. Throws Unsupported if there is none.
std::filesystem::path home_folder();

/// Gridlens's folders under $XDG_CACHE_HOME, $XDG_CONFIG_HOME and $XDG_STATE_HOME, whose defaults are under
/// home_folder(). The cache and the state hold the user's code, so they are made, and closed to other users. If that
/// fails, the first write in them says why. The folder of settings may not exist yet.
std::filesystem::path cache_folder();
std::filesystem::path config_folder();
std::filesystem::path state_folder();

/// The variable's value; empty where it is not set.
std::string environment(const char* name);

}  // namespace gridlens
