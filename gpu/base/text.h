// Numbers and indices as messages and labels spell them, whatever the locale.
#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens {

/// "1234567" as "1,234,567".
std::string group_digits(std::string digits);

template <std::integral T>
std::string grouped(T value) {
    return group_digits(std::to_string(value));
}

/// "1 thread", "1,024 threads".
std::string counted(u64 count, std::string_view noun);

/// "512 bytes", "1.5 GiB".
std::string byte_size(u64 bytes);

constexpr char axis_name(int axis) { return static_cast<char>('x' + axis); }

/// `text` without blanks at either end.
std::string_view trimmed(std::string_view text);

/// `text` with A to Z in lower case.
std::string lowered(std::string_view text);

/// The parts between separators; a separator at the very end opens no further part.
std::vector<std::string> split(std::string_view text, char separator);

}  // namespace gridlens
