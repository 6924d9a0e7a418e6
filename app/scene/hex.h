// Bytes inside a text file.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gridlens::scene {

/// The bytes as hexadecimal digits, on lines of their own.
std::string hex_lines(std::string_view bytes);

/// None if `text` has more than pairs of digits and white space.
std::optional<std::string> from_hex(std::string_view text);

}  // namespace gridlens::scene
