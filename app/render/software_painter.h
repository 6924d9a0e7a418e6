// Paints the cells of a drawing on the CPU. Software GL runs a shader for every pixel, whereas cells are a few small
// pictures over and over, and copying those is ten times as quick.
#pragma once

#include <list>
#include <map>

#include "app/render/field_painter.h"
#include "app/render/software_resolve.h"

namespace gridlens::render {

class SoftwarePainter {
public:
    struct Prepared {
        picture::CellField field;
        picture::Rect area;       ///< in the framebuffer's pixels, from its top
        std::vector<u32> pixels;  ///< 0xFFRRGGBB, top row first. What lies between the cells is paper.
        bool used = true;
    };

    /// Null for a field with nothing in view. The result lasts until end_frame(). Any thread must be able to read the
    /// field's cells.
    const Prepared* prepare(const picture::CellField& field, const picture::Theme& theme, const Surface& surface);

    /// Frees what was not used since the last call.
    void end_frame();

private:
    /// The pixels of a band, counted from the area's edge. A band may reach past the area.
    struct PixelSpan {
        int from = 0, to = 0;
        bool plain = false;  ///< too narrow for a shape
    };
    struct KeptPyramid {
        SoftwarePyramid pyramid;
        bool used = true;
    };
    struct Sprite {
        std::vector<u32> pixels;
        bool used = true;
    };

    std::vector<PixelSpan> spans_of(const std::vector<picture::Band>& bands, float edge) const;
    SoftwarePyramid& pyramid_of(const std::shared_ptr<const picture::Sheet>& sheet);
    const u32* sprite_of(picture::CellCode code, int width, int height);
    std::vector<u32> pixels_of(const picture::CellField& field, const picture::Rect& area);
    void paint_shapes(std::span<u32> pixels, const picture::CellCode* codes, const std::vector<PixelSpan>& columns,
                      PixelSpan row, int width);

    picture::Theme theme_;
    float density_ = 0;
    std::array<u32, 256> plain_{};  ///< by code
    std::list<KeptPyramid> pyramids_;
    std::list<Prepared> prepared_;
    std::map<std::tuple<u8, int, int>, Sprite> sprites_;
};

}  // namespace gridlens::render
