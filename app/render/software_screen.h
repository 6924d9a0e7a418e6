// A frame that the CPU draws by itself and hands to GL as pixels. Software GL shades and blends every pixel of every
// triangle, though most of a window is flat colour, and takes several times as long.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "app/render/field_painter.h"

namespace gridlens::render {

/// x and y are in the picture's pixels; u and v run from 0 to 1. The colour's bytes are red, green, blue and alpha.
struct Vertex {
    float x, y, u, v;
    u32 colour;
};

/// Top row first, with bytes as in a Vertex.
struct Texels {
    const u32* data = nullptr;
    int width = 0, height = 0;
};

/// Nothing is drawn until present(), so the textures and pixels that are passed in must last until then.
class SoftwareScreen {
public:
    void begin(const Surface& surface, picture::Colour colour);

    /// Blends triangles in, as GL does with a texture that is filtered linearly.
    void draw(const Vertex* vertices, std::span<const u16> indices, const Texels& texture, const picture::Rect& clip);
    /// Blends triangles in with a GL texture, which is read back.
    void draw(const Vertex* vertices, std::span<const u16> indices, GLuint texture, const picture::Rect& clip);

    /// `pixels` are 0xFFRRGGBB, top row first, and fill `area`, which is in the framebuffer's pixels.
    void copy(const u32* pixels, const picture::Rect& area, const picture::Rect& clip);

    /// Puts the frame into the window's framebuffer.
    void present();

private:
    struct Bounds {
        int left, top, right, bottom;
    };

    /// What one call gave: `pixels`, or else triangles.
    struct Batch {
        Bounds bounds;
        Texels texture;
        const u32* pixels = nullptr;
        picture::Rect area;
    };
    struct Triangle {
        std::array<Vertex, 3> corners;  ///< from the top down
        u32 batch;
    };

    /// The frame is drawn and handed over in strips that fit in the processor's cache.
    static constexpr int strip_rows = 32;

    Bounds bounds_of(const picture::Rect& clip) const;
    void add_triangle(const std::array<Vertex, 3>& corners, int top, int bottom);
    u32* room_for(int strip) { return &pixels_[i64{strip} * strip_rows * surface_.width]; }
    u32* line(u32* room, int y) const { return room + i64{y % strip_rows} * surface_.width; }
    void draw_strip(int strip, u32* room) const;
    void draw_triangle(const std::array<Vertex, 3>& corners, const Texels& texture, Bounds bounds, u32* room) const;
    void upload(int strip, const u32* room) const;

    Surface surface_;
    u32 background_ = 0;
    std::vector<Batch> batches_;
    std::vector<Triangle> triangles_;
    std::vector<std::vector<u32>> strips_;  ///< the numbers of the triangles in each
    std::deque<std::vector<u32>> texels_;   ///< of GL's textures
    std::vector<u32> pixels_;
    GlObject texture_, framebuffer_;  ///< of a strip's size
};

}  // namespace gridlens::render
