// Paints the cells of a drawing into the window.
#pragma once

#include <deque>

#include "app/picture/drawing.h"
#include "app/render/resolver.h"

namespace gridlens::render {

/// The window's framebuffer.
struct Surface {
    int width = 0, height = 0;
    float density = 1;  ///< framebuffer pixels to a pixel of the picture
};

class FieldPainter {
public:
    struct Prepared {
        const GlObject* codes = nullptr;
        GlObject pixel_bands;
        picture::Rect viewport, area;  ///< as in the CellField
    };

    /// Does the work that needs other framebuffers, so call it before drawing starts. Null for a field with nothing
    /// in view. The result lasts until end_frame().
    const Prepared* prepare(const picture::CellField& field, const picture::Theme& theme);

    /// Leaves the viewport, the scissor, the program and blending changed.
    void paint(const Prepared& field, const picture::Rect& clip, const Surface& surface) const;

    Resolver& resolver() { return resolver_; }

    void end_frame();

private:
    Resolver resolver_;
    GlObject program_, looks_;
    picture::Theme theme_;
    std::deque<Prepared> prepared_;
};

}  // namespace gridlens::render
