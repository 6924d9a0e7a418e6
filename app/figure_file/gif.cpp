#include "app/figure_file/gif.h"

#include <fmt/format.h>
#include <gif_lib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "gpu/base/error.h"

namespace gridlens::figure_file {
namespace {

/// The last index of a frame's colours stands for a pixel that stays as it was.
constexpr u8 unchanged_index = 255;

void check_gif(int status, int error) {
    if (status != GIF_OK) throw Error(fmt::format("giflib could not write the animation: {}", GifErrorString(error)));
}

int append_gif_bytes(GifFileType* file, const GifByteType* data, int size) {
    try {
        static_cast<std::string*>(file->UserData)->append(reinterpret_cast<const char*>(data), size);
    } catch (const std::bad_alloc&) {
        return 0;
    }
    return size;
}

GifColorType gif_colour(u32 pixel) {
    return {static_cast<u8>(pixel >> 16), static_cast<u8>(pixel >> 8), static_cast<u8>(pixel)};
}

struct Palette {
    std::array<GifColorType, 256> colours{};
    std::unordered_map<u32, u8> index_of;  ///< of the nearest colour, by pixel
};

/// Takes, each time, the colour whose pixels are worst served so far. giflib's own quantiser keeps five bits of each
/// channel, so white would come out grey.
Palette palette_of(const std::unordered_map<u32, u32>& counts) {
    struct Used {
        u32 pixel = 0, count = 0;
        u32 distance = 1U << 20;  ///< squared, to the nearest colour that has been taken
        u8 nearest = 0;
    };
    std::vector<Used> used;
    used.reserve(counts.size());
    for (const auto& [pixel, count] : counts) used.push_back({pixel, count});
    std::ranges::sort(used, {}, &Used::pixel);
    Palette palette;
    for (u8 index = 0; index < std::min<std::size_t>(used.size(), unchanged_index); ++index) {
        const auto loss = [](const Used& colour) { return u64{colour.count} * colour.distance; };
        const GifColorType taken = palette.colours.at(index) = gif_colour(std::ranges::max(used, {}, loss).pixel);
        for (Used& colour : used) {
            const GifColorType own = gif_colour(colour.pixel);
            const int red = own.Red - taken.Red, green = own.Green - taken.Green, blue = own.Blue - taken.Blue;
            const auto distance = static_cast<u32>(red * red + green * green + blue * blue);
            if (distance < colour.distance) colour = {colour.pixel, colour.count, distance, index};
        }
    }
    for (const Used& colour : used) palette.index_of[colour.pixel] = colour.nearest;
    return palette;
}

}  // namespace

GifFile::GifFile(u32 width, u32 height)
    : width_(width), height_(height), file_(nullptr, [](GifFileType* file) { EGifCloseFile(file, nullptr); }) {
    int error = 0;
    file_.reset(EGifOpen(&bytes_, append_gif_bytes, &error));
    check_gif(file_ ? GIF_OK : GIF_ERROR, error);
    GifFileType* const file = file_.get();
    const auto check = [file](int status) { check_gif(status, file->Error); };
    EGifSetGifVersion(file, true);
    check(EGifPutScreenDesc(file, static_cast<int>(width), static_cast<int>(height), 8, 0, nullptr));
    constexpr std::string_view application = "NETSCAPE2.0";
    constexpr std::array<u8, 3> repeat_for_ever = {1, 0, 0};
    check(EGifPutExtensionLeader(file, APPLICATION_EXT_FUNC_CODE));
    check(EGifPutExtensionBlock(file, application.size(), application.data()));
    check(EGifPutExtensionBlock(file, repeat_for_ever.size(), repeat_for_ever.data()));
    check(EGifPutExtensionTrailer(file));
}

void GifFile::add_frame(std::vector<u32> pixels, float seconds) {
    const auto is_new = [&](std::size_t at) { return previous_.empty() || pixels[at] != previous_[at]; };
    std::unordered_map<u32, u32> counts;
    u32 left = width_ - 1, right = 0, top = height_ - 1, bottom = 0;  // of the pixels that changed, inclusive
    for (u32 y = 0, at = 0; y < height_; ++y) {
        for (u32 x = 0; x < width_; ++x, ++at) {
            if (!is_new(at)) continue;
            ++counts[pixels[at]];
            left = std::min(left, x), right = std::max(right, x), top = std::min(top, y), bottom = y;
        }
    }
    if (counts.empty()) left = top = 0;
    Palette palette = palette_of(counts);

    GifFileType* const file = file_.get();
    const auto check = [file](int status) { check_gif(status, file->Error); };
    const GraphicsControlBlock control = {DISPOSE_DO_NOT, false, static_cast<int>(std::lround(seconds * 100)),
                                          previous_.empty() ? NO_TRANSPARENT_COLOR : unchanged_index};
    std::array<GifByteType, 4> extension{};
    EGifGCBToExtension(&control, extension.data());
    check(EGifPutExtension(file, GRAPHICS_EXT_FUNC_CODE, extension.size(), extension.data()));
    const ColorMapObject map = {static_cast<int>(palette.colours.size()), 8, false, palette.colours.data()};
    std::vector<GifPixelType> row(right - left + 1);
    check(EGifPutImageDesc(file, static_cast<int>(left), static_cast<int>(top), static_cast<int>(row.size()),
                           static_cast<int>(bottom - top + 1), false, &map));
    for (u32 y = top; y <= bottom; ++y) {
        for (std::size_t at = std::size_t{y} * width_ + left; GifPixelType& index : row) {
            index = is_new(at) ? palette.index_of[pixels[at]] : unchanged_index;
            ++at;
        }
        check(EGifPutLine(file, row.data(), static_cast<int>(row.size())));
    }
    previous_ = std::move(pixels);
}

std::string GifFile::finish() {
    int error = 0;
    const int status = EGifCloseFile(file_.release(), &error);
    check_gif(status, error);
    return std::move(bytes_);
}

}  // namespace gridlens::figure_file
