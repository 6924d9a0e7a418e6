#include "app/figure/png.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "app/scene/carried.h"

namespace gridlens::figure {
namespace {

void unpack_row(std::span<const u32> pixels, bool with_alpha, u8* out) {
    for (const u32 pixel : pixels) {
        const u32 alpha = pixel >> 24;
        for (const int shift : {16, 8, 0}) {
            const u32 part = pixel >> shift & 255U;
            *out++ = static_cast<u8>(alpha == 255 || alpha == 0 ? part : (part * 255 + alpha / 2) / alpha);
        }
        if (with_alpha) *out++ = static_cast<u8>(alpha);
    }
}

/// Row by row, so that an 8K picture is not held twice.
std::string image_data(std::span<const u32> pixels, u32 width, u32 height, bool with_alpha) {
    constexpr u8 filter_none = 0, filter_up = 2;
    z_stream stream{};
    if (deflateInit(&stream, 6) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&deflateEnd)> closer(&stream, deflateEnd);
    std::vector<u8> row(1 + std::size_t{width} * (with_alpha ? 4 : 3));
    std::array<char, 65536> buffer{};
    std::string data;
    for (std::size_t y = 0; y < height; ++y) {
        // Flat colours pack best as they are; a row that repeats the last becomes zeros.
        const auto line = pixels.subspan(y * width, width);
        const bool repeats = y > 0 && std::ranges::equal(line, pixels.subspan((y - 1) * width, width));
        if (repeats) std::ranges::fill(row, 0);
        if (!repeats) unpack_row(line, with_alpha, &row[1]);
        row[0] = repeats ? filter_up : filter_none;
        stream.next_in = row.data();
        stream.avail_in = static_cast<uInt>(row.size());
        for (stream.avail_out = 0; stream.avail_out == 0;) {
            stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
            stream.avail_out = buffer.size();
            deflate(&stream, y + 1 == height ? Z_FINISH : Z_NO_FLUSH);
            data.append(buffer.data(), buffer.size() - stream.avail_out);
        }
    }
    return data;
}

}  // namespace

std::string encode_png(std::span<const u32> pixels, u32 width, u32 height, std::string_view scene_text) {
    const bool with_alpha = std::ranges::any_of(pixels, [](u32 pixel) { return pixel >> 24 != 255; });
    std::string header;
    for (const u32 side : {width, height}) {
        for (const int shift : {24, 16, 8, 0}) header += static_cast<char>(side >> shift);
    }
    header += {8, with_alpha ? '\6' : '\2', 0, 0, 0};  // 8 bits a channel, RGBA or RGB, not interlaced
    std::string file = std::string(scene::png_signature) + scene::png_chunk("IHDR", header);
    if (!scene_text.empty()) file += scene::scene_chunk(scene_text);
    return file + scene::png_chunk("IDAT", image_data(pixels, width, height, with_alpha)) +
           scene::png_chunk("IEND", "");
}

}  // namespace gridlens::figure
