// What marks the code and the memory of Thrust and CUB, which nvcc compiles into the user's module.
#pragma once

#include <string_view>

namespace gridlens::ptx {

/// Whether the kernel with this PTX name is one of theirs. It may still call the user's functors.
constexpr bool is_library_kernel(std::string_view entry) {
    return entry.starts_with("_ZN3cub") || entry.starts_with("_ZN6thrust");
}

/// Whether the variable with this PTX name is declared inside one of their functions.
constexpr bool is_library_variable(std::string_view name) {
    return name.starts_with("_ZZN3cub") || name.starts_with("_ZZN6thrust");
}

/// The name of the type of CUB's working memory. The debug information describes such a variable as an array of
/// words with this type's name, since its members mean nothing to the user and threads share it word by word.
inline constexpr std::string_view temp_storage_type = "TempStorage";

}  // namespace gridlens::ptx
