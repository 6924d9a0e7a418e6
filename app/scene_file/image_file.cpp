#include "app/scene_file/image_file.h"

#include <fmt/format.h>
#include <png.h>
#include <turbojpeg.h>

#include <algorithm>

#include "app/figure_file/png.h"
#include "gpu/base/error.h"
#include "gpu/base/text.h"
#include "gpu/platform/files.h"
#include "gpu/source/tokens.h"

namespace gridlens::scene_file {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view jpeg_signature = "\xff\xd8\xff";

[[noreturn]] void unreadable(const std::string& name, std::string_view why) {
    throw BadInput(fmt::format("the picture {} is damaged or cut short ({})", name, why));
}

scene::Pixels blank_pixels(u64 width, u64 height, const std::string& name) {
    if (width * height > scene::most_image_pixels) {
        throw Unsupported(fmt::format("the picture {} has {} × {} pixels, and Gridlens's limit is {} in all", name,
                                      grouped(width), grouped(height), grouped(scene::most_image_pixels)));
    }
    return {static_cast<u32>(width), static_cast<u32>(height), std::vector<u8>(width * height * 4)};
}

/// 0 where the bytes end too soon.
u64 number_at(std::string_view bytes, u64 at, u64 size, bool big_endian = true) {
    u64 number = 0;
    for (u64 place = 0; at + size <= bytes.size() && place < size; ++place)
        number = number << 8 | static_cast<u8>(bytes[at + (big_endian ? place : size - 1 - place)]);
    return number;
}

/// Only the chunks that the pixels need. Each is its length, its type, its data and a checksum.
std::string bare_png(std::string_view bytes, const std::string& name) {
    std::string bare(figure_file::png_signature);
    for (bytes.remove_prefix(bare.size());;) {
        const u64 size = number_at(bytes, 0, 4) + 12;
        if (size > bytes.size()) unreadable(name, "its end is missing");
        const std::string_view type = bytes.substr(4, 4);
        if (source::is_one_of(type, {"IHDR", "PLTE", "tRNS", "IDAT", "IEND"})) bare += bytes.substr(0, size);
        if (type == "IEND") return bare;
        bytes.remove_prefix(size);
    }
}

scene::Image png_image_of(std::string_view bytes, const std::string& name) {
    std::string file = bare_png(bytes, name);
    png_image png = {.version = PNG_IMAGE_VERSION};
    const std::unique_ptr<png_image, decltype(&png_image_free)> owner(&png, png_image_free);
    if (png_image_begin_read_from_memory(&png, file.data(), file.size()) == 0) unreadable(name, png.message);
    png.format = PNG_FORMAT_RGBA;
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;  // or else 16 bits would be taken as linear, and brightened
    scene::Pixels pixels = blank_pixels(png.width, png.height, name);
    if (png_image_finish_read(&png, nullptr, pixels.rgba.data(), 0, nullptr) == 0) unreadable(name, png.message);
    return scene::Image(std::move(pixels), std::move(file));
}

/// The start of an Exif segment that holds an orientation and nothing else. The value and six zero bytes follow.
constexpr std::string_view orientation_segment =
    "\xff\xe1\0\x22"
    "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"sv;

/// From 1, which is upright, to 8. libjpeg-turbo does not read Exif.
u64 orientation_of(std::string_view jpeg) {
    constexpr u64 exif_marker = 0xffe1, scan_marker = 0xffda, orientation_tag = 0x112, entry_bytes = 12;
    for (u64 at = 2; number_at(jpeg, at, 1) == 0xff && number_at(jpeg, at, 2) != scan_marker;
         at += 2 + number_at(jpeg, at + 2, 2)) {
        if (number_at(jpeg, at, 2) != exif_marker || at + 10 > jpeg.size() || jpeg.substr(at + 4, 6) != "Exif\0\0"sv)
            continue;
        const std::string_view tiff = jpeg.substr(at + 10);
        const auto field = [tiff](u64 offset, u64 size) {
            return number_at(tiff, offset, size, tiff.starts_with("MM"));
        };
        const u64 directory = field(4, 4);
        for (u64 entry = 0; entry < field(directory, 2); ++entry) {
            const u64 start = directory + 2 + entry * entry_bytes, value = field(start + 8, 2);
            if (field(start, 2) == orientation_tag && value >= 1 && value <= 8) return value;
        }
    }
    return 1;
}

scene::Pixels upright(scene::Pixels stored, u64 orientation) {
    if (orientation == 1) return stored;
    const bool swaps = orientation >= 5;
    const bool mirrors_x = orientation == 2 || orientation == 3 || orientation >= 7;
    const bool mirrors_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    scene::Pixels shown = {swaps ? stored.height : stored.width, swaps ? stored.width : stored.height, stored.rgba};
    for (u64 y = 0; y < stored.height; ++y) {
        for (u64 x = 0; x < stored.width; ++x) {
            const u64 across = mirrors_x ? stored.width - 1 - x : x, down = mirrors_y ? stored.height - 1 - y : y;
            const u64 to = swaps ? across * shown.width + down : down * shown.width + across;
            std::copy_n(&stored.rgba[(y * stored.width + x) * 4], 4, &shown.rgba[to * 4]);
        }
    }
    return shown;
}

scene::Image jpeg_image_of(std::string_view bytes, const std::string& name) {
    const std::unique_ptr<void, decltype(&tj3Destroy)> owner(tj3Init(TJINIT_TRANSFORM), tj3Destroy);
    tjhandle jpeg = owner.get();
    if (jpeg == nullptr) throw std::bad_alloc();
    const auto check = [&](int status) {
        if (status != 0) unreadable(name, tj3GetErrorStr(jpeg));
    };
    constexpr int most_scans = 500;  // each scan of a progressive file is a pass over all the pixels
    tj3Set(jpeg, TJPARAM_SCANLIMIT, most_scans);
    const auto* const data = reinterpret_cast<const unsigned char*>(bytes.data());
    check(tj3DecompressHeader(jpeg, data, bytes.size()));
    const int width = tj3Get(jpeg, TJPARAM_JPEGWIDTH), height = tj3Get(jpeg, TJPARAM_JPEGHEIGHT);
    if (width <= 0 || height <= 0) unreadable(name, "it has no pixels");
    const int colours = tj3Get(jpeg, TJPARAM_COLORSPACE);
    if (colours == TJCS_CMYK || colours == TJCS_YCCK || tj3Get(jpeg, TJPARAM_PRECISION) != 8)
        throw Unsupported(fmt::format("the picture {} is not an 8-bit JPEG in grey or RGB: save it as one", name));
    scene::Pixels pixels = blank_pixels(width, height, name);
    check(tj3Decompress8(jpeg, data, bytes.size(), pixels.rgba.data(), 0, TJPF_RGBA));

    // A copy that loses nothing but the metadata.
    const tjtransform copy = {.op = TJXOP_NONE, .options = TJXOPT_COPYNONE | TJXOPT_OPTIMIZE};
    unsigned char* copied = nullptr;
    std::size_t size = 0;
    const int status = tj3Transform(jpeg, data, bytes.size(), 1, &copied, &size, &copy);
    const std::unique_ptr<void, decltype(&tj3Free)> copied_owner(copied, tj3Free);
    check(status);
    std::string file(reinterpret_cast<const char*>(copied), size);
    const u64 orientation = orientation_of(bytes);
    if (orientation != 1)
        file.insert(2, std::string(orientation_segment) + static_cast<char>(orientation) + std::string(6, '\0'));
    return scene::Image(upright(std::move(pixels), orientation), std::move(file));
}

}  // namespace

bool is_image_file(std::string_view bytes) {
    return bytes.starts_with(figure_file::png_signature) || bytes.starts_with(jpeg_signature);
}

std::shared_ptr<const scene::Image> decode_image(std::string_view bytes, const std::string& name) {
    if (!is_image_file(bytes)) throw BadInput(fmt::format("the picture {} is neither a PNG nor a JPEG", name));
    return std::make_shared<scene::Image>(bytes.starts_with(jpeg_signature) ? jpeg_image_of(bytes, name)
                                                                            : png_image_of(bytes, name));
}

std::shared_ptr<const scene::Image> load_image(const std::filesystem::path& path) {
    // A pipe or a device would be read without end.
    if (std::error_code ignored; std::filesystem::is_other(path, ignored))
        throw BadInput(fmt::format("the picture {} is not a plain file", path.string()));
    return decode_image(read_file(path, scene::most_image_bytes), path.filename().string());
}

}  // namespace gridlens::scene_file
