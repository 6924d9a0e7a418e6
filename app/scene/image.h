// A picture that fills a buffer. The core reads no files and decodes none, so it is given the pixels.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::scene {

inline constexpr u64 most_image_pixels = u64{1} << 26;
/// Of all the picture files of a scene together, so that a scene file can always carry them.
inline constexpr u64 most_image_bytes = u64{64} << 20;

struct Pixels {
    u32 width = 0, height = 0;
    std::vector<u8> rgba;  ///< top row first; the colours are not multiplied by alpha
    bool operator==(const Pixels&) const = default;
};

class Image {
public:
    /// There must be at least one pixel. `file` is a PNG or a JPEG of the pixels, or is empty.
    explicit Image(Pixels pixels, std::string file = {});

    const Pixels& pixels() const { return levels_.front(); }
    /// The file has no metadata, such as the place where a photograph was taken.
    const std::string& file() const { return file_; }

    /// Stretched to the size. Each pixel is the mean of what it covers.
    Pixels scaled(u32 width, u32 height) const;

    /// The fewest pixels whose image gives the same results from scaled() as this one, at all sizes up to this.
    const Pixels& level_for(u32 width, u32 height) const;

private:
    std::vector<Pixels> levels_;  ///< each has half the sides of the one before, so that scaling costs what it gives
    std::string file_;
};

struct ImageFill {
    std::string name;            ///< as the buffer's `fill` gives it
    std::filesystem::path path;  ///< of the file that was read; empty if the scene carries the picture
    std::shared_ptr<const Image> image;
    bool operator==(const ImageFill&) const = default;
};

}  // namespace gridlens::scene
