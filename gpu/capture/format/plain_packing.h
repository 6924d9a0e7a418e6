// zlib streams without zlib, which no package provides for WebAssembly. RFC 1950 and RFC 1951 define the format.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gpu/base/numbers.h"

namespace gridlens::capture {

/// A stream that holds the bytes as they are.
std::string plainly_packed(std::string_view bytes);

/// Reads any stream, with the contract of unpacked().
std::optional<std::string> plainly_unpacked(std::string_view stream, u64 most);

}  // namespace gridlens::capture
