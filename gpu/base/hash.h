#pragma once

#include <string>
#include <string_view>

namespace gridlens {

inline constexpr std::size_t digest_size = 32;

/// The XXH128 hash of `bytes`, as `digest_size` hexadecimal digits. It guards against accidents, not forgery.
std::string digest(std::string_view bytes);

}  // namespace gridlens
