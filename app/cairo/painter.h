// A paint list as pixels, or as the bytes of a file. Nothing in the result depends on the date or on what was painted
// before.
#pragma once

#include <cairo.h>

#include <memory>

#include "app/figure/paint_list.h"

namespace gridlens::cairo {

/// 0xAARRGGBB with the colours multiplied by alpha, top row first.
std::vector<u32> pixels_of(const figure::PaintList& list, const figure::PageSetup& setup);
/// With `editable_text`, the text is not outlines, and lies above all the rest.
std::string svg_file(const figure::PaintList& list, const figure::PageSetup& setup, std::string_view scene_text,
                     bool editable_text = false);

struct Icon {
    int width = 0, height = 0;
    std::vector<u8> rgba;  ///< top row first
};

/// Gridlens's own icon.
Icon icon();

using OwnedSurface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;

/// Two pixels are a point, which makes 1920 x 1080 the usual size of a slide.
class PdfFile {
public:
    explicit PdfFile(const std::string& title);
    PdfFile(const PdfFile&) = delete;
    PdfFile& operator=(const PdfFile&) = delete;

    void add_page(const figure::PaintList& list, const figure::PageSetup& setup);
    std::string finish();

private:
    std::string bytes_;  ///< before the surface, which writes to it until it is destroyed
    OwnedSurface surface_;
};

}  // namespace gridlens::cairo
