// Animated GIF files.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gpu/base/numbers.h"

struct GifFileType;

namespace gridlens::figure_file {

/// An animation that repeats for ever. Each frame holds only the pixels that changed, in up to 255 colours of its own.
/// A colour that covers much of a frame is kept exactly.
class GifFile {
public:
    GifFile(u32 width, u32 height);
    GifFile(const GifFile&) = delete;
    GifFile& operator=(const GifFile&) = delete;

    /// `pixels` are 0xFFRRGGBB, top row first.
    void add_frame(std::vector<u32> pixels, float seconds);
    std::string finish();

private:
    u32 width_, height_;
    std::vector<u32> previous_;  ///< empty before the first frame
    std::string bytes_;          ///< before the file, which writes to it until it is closed
    std::unique_ptr<GifFileType, void (*)(GifFileType*)> file_;
};

}  // namespace gridlens::figure_file
