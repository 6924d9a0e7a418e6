#include "gpu/capture/format/packing.h"

#ifdef __wasm__

#include "gpu/capture/format/plain_packing.h"

namespace gridlens::capture {

void pack(const PieceWriter& writer, Packing packing, const PieceSink& sink) {
    sink(packed(all_pieces(writer), packing));
}

std::string packed(std::string_view bytes, Packing /*packing*/) { return plainly_packed(bytes); }

// A page's captures are small, so they are unpacked whole.
PieceSource unpacking(PieceSource stream, u64 most) {
    std::optional<std::string> bytes = unpacked(all_pieces(stream), most);
    insist(bytes.has_value());
    return [all = std::move(*bytes), given = false]() mutable {
        return std::exchange(given, true) ? std::string_view() : std::string_view(all);
    };
}

std::optional<std::string> unpacked(std::string_view stream, u64 most) { return plainly_unpacked(stream, most); }

}  // namespace gridlens::capture

#else

#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>

#include "gpu/base/system.h"

namespace gridlens::capture {
namespace {

using ZlibRoom = std::array<char, 32 << 10>;

/// Gives zlib the start of `input`, and all of `room`. Returns its status, and what it has put in `room`.
template <class Step>
std::pair<int, std::string_view> step_zlib(z_stream& state, std::string_view& input, ZlibRoom& room, const Step& step) {
    const auto offered = static_cast<uInt>(std::min<u64>(input.size(), u64{1} << 26));
    state.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
    state.avail_in = offered;
    state.next_out = reinterpret_cast<Bytef*>(room.data());
    state.avail_out = static_cast<uInt>(room.size());
    const int status = step();
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    input.remove_prefix(offered - state.avail_in);
    return {status, {room.data(), room.size() - state.avail_out}};
}

class Inflater {
public:
    explicit Inflater(PieceSource stream) : stream_(std::move(stream)) {
        if (::inflateInit(&state_) != Z_OK) throw std::bad_alloc();
    }
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater() { ::inflateEnd(&state_); }

    std::string_view next() {
        while (!ended_) {
            if (input_.empty()) input_ = stream_();
            const auto [status, piece] =
                step_zlib(state_, input_, room_, [this] { return ::inflate(&state_, Z_NO_FLUSH); });
            ended_ = status == Z_STREAM_END;
            insist(ended_ ? input_.empty() && stream_().empty() : status == Z_OK);
            if (!piece.empty()) return piece;
        }
        return {};
    }

private:
    PieceSource stream_;
    z_stream state_{};
    std::string_view input_;
    ZlibRoom room_{};
    bool ended_ = false;
};

}  // namespace

void pack(const PieceWriter& writer, Packing packing, const PieceSink& sink) {
    z_stream state{};
    if (::deflateInit(&state, static_cast<int>(packing)) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&::deflateEnd)> closer(&state, ::deflateEnd);
    ZlibRoom room{};
    const auto step = [&](std::string_view& input, int flush) {
        const auto [status, piece] = step_zlib(state, input, room, [&] { return ::deflate(&state, flush); });
        if (!piece.empty()) sink(piece);
        return status;
    };
    writer([&step](std::string_view input) {
        while (!input.empty()) step(input, Z_NO_FLUSH);
    });
    for (std::string_view none; step(none, Z_FINISH) != Z_STREAM_END;) continue;
}

std::string packed(std::string_view bytes, Packing packing) {
    const auto write = [bytes](const PieceSink& sink) { sink(bytes); };
    return all_pieces([&](const PieceSink& sink) { pack(write, packing, sink); });
}

PieceSource unpacking(PieceSource stream, u64 /*most*/) {
    return [inflater = std::make_shared<Inflater>(std::move(stream))] { return inflater->next(); };
}

std::optional<std::string> unpacked(std::string_view stream, u64 most) try {
    const PieceSource next = unpacking(one_piece(stream), most);
    std::string bytes;
    while (bytes.size() <= most) {
        const std::string_view piece = next();
        if (piece.empty()) break;
        // Linux grants memory that it does not have, and kills the process that uses it.
        if (bytes.size() + piece.size() > bytes.capacity() && !has_room(2 * bytes.capacity())) throw std::bad_alloc();
        bytes += piece;
    }
    return bytes;
} catch (const Damaged&) {
    return std::nullopt;
}

}  // namespace gridlens::capture

#endif
