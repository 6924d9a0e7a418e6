// zlib streams, as capture files and figures hold them. Both ways throw std::bad_alloc where the memory is not there.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gpu/base/numbers.h"
#include "gpu/base/pieces.h"

namespace gridlens::capture {

/// The bytes are not what was written.
struct Damaged {};

inline void insist(bool holds) {
    if (!holds) throw Damaged();
}

/// zlib's levels.
enum class Packing : u8 { Quick = 1, Small = 6 };

void pack(const PieceWriter& writer, Packing packing, const PieceSink& sink);
std::string packed(std::string_view bytes, Packing packing);

/// The result throws Damaged, by its end, unless `stream` is exactly one whole stream. It may stop early once it has
/// given more than `most` bytes.
PieceSource unpacking(PieceSource stream, u64 most);

/// None unless `stream` is exactly one whole stream. It takes memory only for what the stream really holds, and gives
/// up with what it has as soon as that is more than `most` bytes.
std::optional<std::string> unpacked(std::string_view stream, u64 most);

}  // namespace gridlens::capture
