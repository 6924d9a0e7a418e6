// Files that may be too large to hold whole. Failures throw as those of files.h do.
#pragma once

#include <filesystem>

#include "gpu/base/numbers.h"
#include "gpu/base/pieces.h"

namespace gridlens {

/// Reads as read_file() does. Each piece but the last has 64 KiB.
PieceSource read_pieces(const std::filesystem::path& path, u64 most_bytes);

/// Writes as write_file() does. If `writer` throws, a regular file keeps its old bytes.
void write_pieces(const std::filesystem::path& path, const PieceWriter& writer);

}  // namespace gridlens
