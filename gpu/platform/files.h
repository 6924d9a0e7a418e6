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
