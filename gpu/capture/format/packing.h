// zlib streams, as capture files and figures hold them. Both ways throw std::bad_alloc where the memory is not there.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gpu/base/numbers.h"

namespace gridlens::capture {

/// zlib's levels.
enum class Packing : u8 { Quick = 1, Small = 6 };

std::string packed(std::string_view bytes, Packing packing);

/// None unless `stream` is exactly one whole stream. It takes memory only for what the stream really holds, and gives
/// up with what it has as soon as that is more than `most` bytes.
std::optional<std::string> unpacked(std::string_view stream, u64 most);

}  // namespace gridlens::capture
