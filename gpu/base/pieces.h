// Bytes that pass a piece at a time, so that nothing has to hold them all.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace gridlens {

/// Gives the next piece, which stays until the next call. An empty piece is the end.
using PieceSource = std::function<std::string_view()>;
using PieceSink = std::function<void(std::string_view)>;
/// Hands all its bytes to a sink.
using PieceWriter = std::function<void(const PieceSink&)>;

inline PieceSource one_piece(std::string_view bytes) {
    return [bytes]() mutable { return std::exchange(bytes, {}); };
}

inline std::string all_pieces(const PieceSource& source) {
    std::string bytes;
    for (std::string_view piece = source(); !piece.empty(); piece = source()) bytes += piece;
    return bytes;
}

inline std::string all_pieces(const PieceWriter& writer) {
    std::string bytes;
    writer([&bytes](std::string_view piece) { bytes += piece; });
    return bytes;
}

}  // namespace gridlens
