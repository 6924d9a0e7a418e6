#include "app/figure_file/png.h"

#include <png.h>

#include <algorithm>
#include <vector>

#include "gpu/base/error.h"
#include "gpu/capture/format/packing.h"

namespace gridlens::figure_file {
namespace {

using namespace std::string_view_literals;

/// Of the iTXt chunk: the keyword; compressed, with deflate; no language and no translated keyword. The chunk is passed
/// to libpng as bytes, because libpng's texts end at a zero byte.
constexpr std::string_view text_head = "gridlens-scene\0\1\0\0\0"sv;
/// Pillow refuses a whole PNG whose text chunk unpacks to more than 1 MiB, so a larger scene has a private chunk.
constexpr std::size_t largest_text = 1'000'000;
constexpr std::string_view text_type = "iTXt", private_type = "glSc";

png_const_bytep bytes_of(std::string_view text) { return reinterpret_cast<png_const_bytep>(text.data()); }

[[noreturn]] void fail(png_structp /*png*/, const char* message) { throw Error(std::string("libpng: ") + message); }
void ignore(png_structp /*png*/, const char* /*warning*/) {}

/// libpng's state for one file.
struct PngStream {
    enum class Direction : u8 { Read, Write };

    explicit PngStream(Direction way)
        : direction(way),
          png((way == Direction::Read ? png_create_read_struct : png_create_write_struct)(PNG_LIBPNG_VER_STRING,
                                                                                          nullptr, fail, ignore)),
          info(png_create_info_struct(png)) {}
    PngStream(const PngStream&) = delete;
    PngStream& operator=(const PngStream&) = delete;
    ~PngStream() {
        direction == Direction::Read ? png_destroy_read_struct(&png, &info, nullptr)
                                     : png_destroy_write_struct(&png, &info);
    }

    Direction direction;
    png_structp png;
    png_infop info;
};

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

}  // namespace

std::string encode_png(std::span<const u32> pixels, u32 width, u32 height, std::string_view scene_text) {
    const PngStream stream(PngStream::Direction::Write);
    if (stream.info == nullptr) throw std::bad_alloc();
    std::string file;
    const auto append = [](png_structp png, png_bytep data, std::size_t size) {
        static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(data), size);
    };
    png_set_write_fn(stream.png, &file, append, [](png_structp /*png*/) {});
    const bool with_alpha = std::ranges::any_of(pixels, [](u32 pixel) { return pixel >> 24 != 255; });
    png_set_IHDR(stream.png, stream.info, width, height, 8, with_alpha ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_filter(stream.png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_NONE);  // flat colours pack best as they are
    png_write_info(stream.png, stream.info);
    if (!scene_text.empty()) {
        const bool is_text = scene_text.size() <= largest_text;
        const std::string data =
            std::string(is_text ? text_head : "") + capture::packed(scene_text, capture::Packing::Small);
        png_write_chunk(stream.png, bytes_of(is_text ? text_type : private_type), bytes_of(data), data.size());
    }
    std::vector<u8> row(png_get_rowbytes(stream.png, stream.info));
    for (std::size_t y = 0; y < height; ++y) {
        unpack_row(pixels.subspan(y * width, width), with_alpha, row.data());
        png_write_row(stream.png, row.data());
    }
    png_write_end(stream.png, nullptr);
    return file;
}

std::optional<std::string> packed_scene_in_png(std::string_view file_bytes) {
    const PngStream stream(PngStream::Direction::Read);
    if (stream.info == nullptr) throw std::bad_alloc();
    png_set_read_fn(stream.png, &file_bytes, [](png_structp png, png_bytep into, std::size_t size) {
        auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
        if (rest.size() < size) png_error(png, "the file is cut short");
        rest.remove_prefix(rest.copy(reinterpret_cast<char*>(into), size));
    });
    png_set_crc_action(stream.png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_chunk_malloc_max(stream.png, file_bytes.size());
    // All optional chunks, and the pixels, go to the function below as they are. libpng then takes a second IDAT
    // for a benign error.
    png_set_keep_unknown_chunks(stream.png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_set_keep_unknown_chunks(stream.png, PNG_HANDLE_CHUNK_NEVER, bytes_of("IDAT"), 1);
    png_set_benign_errors(stream.png, 1);
    std::optional<std::string> found;
    png_set_read_user_chunk_fn(stream.png, &found, [](png_structp png, png_unknown_chunkp chunk) {
        auto& scene = *static_cast<std::optional<std::string>*>(png_get_user_chunk_ptr(png));
        const std::string_view type = reinterpret_cast<const char*>(chunk->name),
                               data(reinterpret_cast<const char*>(chunk->data), chunk->size);
        if (type == text_type && data.starts_with(text_head)) scene = data.substr(text_head.size());
        if (type == private_type) scene = data;
        return 1;  // the chunk has been dealt with
    });
    png_read_info(stream.png, stream.info);
    png_read_end(stream.png, stream.info);
    return found;
}

}  // namespace gridlens::figure_file
