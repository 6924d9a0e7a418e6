// Where other programs are found.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace gridlens {

bool is_program(const std::filesystem::path& path);

/// Empty if no absolute folder of $PATH has the program.
std::filesystem::path program_on_path(std::string_view name);

/// A program that was installed with Gridlens. `cmake --install` puts such programs in PREFIX/lib/gridlens/runtime/bin,
/// and a conda package puts them beside the running program.
std::optional<std::filesystem::path> installed_tool(std::string_view name);

}  // namespace gridlens
