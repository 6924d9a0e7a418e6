// Whole files in and out. Failures throw BadInput with the path and the system's reason.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gridlens {

std::string read_file(const std::filesystem::path& path);

/// Atomic: after a failure or a crash, `path` holds either its old bytes or all of the new ones.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Whether both paths lead to one file or folder; false if either is missing.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Makes the folder if it is missing, and closes it to other users. A failure is left to the first write in it.
void make_private_folder(const std::filesystem::path& folder);

/// Gridlens's folders under $XDG_CACHE_HOME, $XDG_CONFIG_HOME and $XDG_STATE_HOME. The cache and the state hold the
/// user's code, so they are made private. The folder of settings may not exist yet.
std::filesystem::path cache_folder();
std::filesystem::path config_folder();
std::filesystem::path state_folder();

/// The variable's value; empty where it is not set.
std::string environment(const char* name);

}  // namespace gridlens
