// Fields of given colours, as pixels or as textures. What a frame has used is kept for the next.
#pragma once

#include <list>

#include "app/render/field_painter.h"

namespace gridlens::render {

class ColourPainter {
public:
    struct Prepared {
        picture::Rect area;       ///< in the framebuffer's pixels
        std::vector<u32> pixels;  ///< 0xFFRRGGBB, top row first
        GlObject texture;         ///< of the pixels; none on software GL
    };

    /// Null if the field has no pixels. The result lasts until the end_frame() after its last use.
    const Prepared* prepare(const picture::ColourField& field, picture::Colour paper, float density);
    void end_frame();

private:
    struct Kept {
        picture::ColourField field;
        picture::Colour paper;
        Prepared prepared;
        bool used = true;
    };
    std::list<Kept> kept_;
};

}  // namespace gridlens::render
