// The programs that were installed together with Gridlens.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace gridlens {

bool is_program(const std::filesystem::path& path);

/// `cmake --install` puts them in PREFIX/lib/gridlens/runtime/bin, and a conda package beside the running program.
std::optional<std::filesystem::path> installed_tool(std::string_view name);

}  // namespace gridlens
