#include "gpu/capture/format/packing.h"

#ifdef __wasm__

#include "gpu/capture/format/plain_packing.h"

namespace gridlens::capture {

std::string packed(std::string_view bytes, Packing /*packing*/) { return plainly_packed(bytes); }

std::optional<std::string> unpacked(std::string_view stream, u64 most) { return plainly_unpacked(stream, most); }

}  // namespace gridlens::capture

#else

#include <zlib.h>

#include <algorithm>
#include <memory>

#include "gpu/base/system.h"

namespace gridlens::capture {

std::string packed(std::string_view bytes, Packing packing) {
    uLongf size = ::compressBound(bytes.size());
    std::string stream(size, '\0');
    if (::compress2(reinterpret_cast<Bytef*>(stream.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
                    bytes.size(), static_cast<int>(packing)) != Z_OK) {
        throw std::bad_alloc();
    }
    stream.resize(size);
    return stream;
}

std::optional<std::string> unpacked(std::string_view stream, u64 most) {
    constexpr u64 least_step = u64{1} << 14, most_step = u64{1} << 26;
    z_stream state{};
    if (::inflateInit(&state) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&::inflateEnd)> closer(&state, ::inflateEnd);
    std::string bytes;
    while (bytes.size() <= most) {
        const u64 step = std::clamp<u64>(bytes.size(), least_step, most_step);
        // Linux grants memory that it does not have, and kills the process that uses it.
        if (!has_room(bytes.size() + step)) throw std::bad_alloc();
        bytes.resize(bytes.size() + step);
        state.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(stream.data())) + state.total_in;
        state.avail_in = static_cast<uInt>(std::min<u64>(stream.size() - state.total_in, most_step));
        state.next_out = reinterpret_cast<Bytef*>(&bytes[state.total_out]);
        state.avail_out = static_cast<uInt>(step);
        const int status = ::inflate(&state, Z_NO_FLUSH);
        bytes.resize(state.total_out);
        if (status == Z_STREAM_END && state.total_in == stream.size()) break;
        if (status != Z_OK) return std::nullopt;
    }
    return bytes;
}

}  // namespace gridlens::capture

#endif
