// What the system says of the terminal behind a descriptor.
#pragma once

#include <cstddef>
#include <string_view>

namespace gridlens::terminal {

/// Whether the descriptor is a terminal that can move its cursor.
bool understands_commands(int descriptor);

/// A job in the background leaves the terminal to the one in the foreground.
bool is_in_background(int descriptor);

/// 80 if the terminal does not say.
std::size_t columns_of(int descriptor);

/// Writes with one system call, so that no other output comes between. False if that fails.
bool write_at_once(int descriptor, std::string_view text);

}  // namespace gridlens::terminal
