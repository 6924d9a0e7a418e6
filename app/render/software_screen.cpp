#include "app/render/software_screen.h"

#include <algorithm>
#include <bit>

#include "gpu/base/task_pool.h"

namespace gridlens::render {
namespace {

/// With no size asked for, Mesa stores pixels as the window does. A blit is then a copy, and twenty times as quick.
constexpr Format window_format = {GL_RGBA, pixel_format.layout, pixel_format.type};
constexpr u32 opaque = 0xff000000, every_other = 0x00ff00ff;

using Four = float __attribute__((vector_size(16)));
using FourWhole = i32 __attribute__((vector_size(16)));

u32 swap_red_and_blue(u32 colour) { return (colour & ~every_other) | std::rotl(colour & every_other, 16); }

Four channels_of(u32 colour) {
    const auto channel = [colour](int shift) { return static_cast<i32>(colour >> shift & 255); };
    const FourWhole whole = {channel(0), channel(8), channel(16), channel(24)};
    return __builtin_convertvector(whole, Four);
}

u32 colour_of(Four channels) {
    const Four least = {}, most = least + 255;
    channels = channels < least ? least : channels > most ? most : channels;
    const FourWhole whole = __builtin_convertvector(channels + 0.5F, FourWhole);
    return whole[0] | whole[1] << 8 | whole[2] << 16 | static_cast<u32>(whole[3]) << 24;
}

/// `share` 256ths of the way, two channels at a time.
u32 between(u32 from, u32 to, u32 share) {
    const auto part = [share](u32 a, u32 b) {
        return (a & every_other) * (256 - share) + (b & every_other) * share + 0x00800080;
    };
    return (part(from, to) >> 8 & every_other) | (part(from >> 8, to >> 8) & ~every_other);
}

/// `colour` is 0xAARRGGBB.
void blend_in(u32& pixel, u32 colour) {
    const u32 alpha = colour >> 24;
    pixel = between(pixel, colour, alpha + (alpha >> 7)) | opaque;
}

void fill_line(u32* first, u32* end, u32 colour) {
    // Four at a time, which the compiler would not do by itself.
    for (const std::array four = {colour, colour, colour, colour}; end - first >= 4; first += 4)
        std::ranges::copy(four, first);
    std::fill(first, end, colour);
}

/// At a place in 256ths of a texel from the first texel's centre.
[[gnu::always_inline]] inline u32 sample(const Texels& texture, int x, int y) {
    x = std::clamp(x, 0, (texture.width - 1) << 8);
    y = std::clamp(y, 0, (texture.height - 1) << 8);
    const u32* const texel = texture.data + i64{y >> 8} * texture.width + (x >> 8);
    const auto along = [share = x & 255](const u32* at) { return share == 0 ? *at : between(at[0], at[1], share); };
    return (y & 255) == 0 ? along(texel) : between(along(texel), along(texel + texture.width), y & 255);
}

/// `colour` is 0xAARRGGBB, and so is the result.
[[gnu::always_inline]] inline u32 tinted(u32 colour, u32 texel) {
    if ((texel | opaque) != ~0U) return colour_of(channels_of(colour) * channels_of(swap_red_and_blue(texel)) / 255);
    return (colour & ~opaque) | ((colour >> 24) * (texel >> 24) + 127) / 255 << 24;
}

/// Four numbers that change evenly across a triangle.
struct Slope {
    Four first, across, down;  ///< at its first corner, and for each pixel

    Slope(const std::array<Vertex, 3>& corners, Four a, Four b, Four c) : first(a) {
        const float x1 = corners[1].x - corners[0].x, y1 = corners[1].y - corners[0].y;
        const float x2 = corners[2].x - corners[0].x, y2 = corners[2].y - corners[0].y, scale = 1 / (x1 * y2 - x2 * y1);
        across = ((b - a) * y2 - (c - a) * y1) * scale;
        down = ((c - a) * x1 - (b - a) * x2) * scale;
    }
};

/// The first pixel whose centre is not before `edge`, kept within a range. So two triangles never share a pixel.
int pixel_from(float edge, int least, int most) {
    if (!(edge - 0.5F > static_cast<float>(least))) return least;
    if (edge - 0.5F >= static_cast<float>(most)) return most;
    const auto whole = static_cast<int>(edge - 0.5F);
    return whole + (static_cast<float>(whole) < edge - 0.5F ? 1 : 0);
}

}  // namespace

void SoftwareScreen::begin(const Surface& surface, picture::Colour colour) {
    if (surface.width != surface_.width) texture_ = {};
    surface_ = surface;
    background_ = opaque | colour.r << 16 | colour.g << 8 | colour.b;
    strips_.resize(ceil_div(surface.height, strip_rows));
    pixels_.resize(strips_.size() * strip_rows * surface.width);
    for (std::vector<u32>& strip : strips_) strip.clear();
    batches_.clear();
    triangles_.clear();
    texels_.clear();
}

SoftwareScreen::Bounds SoftwareScreen::bounds_of(const picture::Rect& clip) const {
    const auto pixel = [this](float edge, int most) { return pixel_from(edge * surface_.density, 0, most); };
    return {pixel(clip.left, surface_.width), pixel(clip.top, surface_.height), pixel(clip.right, surface_.width),
            pixel(clip.bottom, surface_.height)};
}

void SoftwareScreen::draw_triangle(const std::array<Vertex, 3>& corners, const Texels& texture, Bounds bounds,
                                   u32* room) const {
    const auto& [a, b, c] = corners;
    const int top = pixel_from(a.y, bounds.top, bounds.bottom), bottom = pixel_from(c.y, bounds.top, bounds.bottom);
    if (top >= bottom || !std::isnormal((b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y))) return;
    const bool one_colour = a.colour == b.colour && a.colour == c.colour;
    const bool one_texel = a.u == b.u && a.u == c.u && a.v == b.v && a.v == c.v;
    const Four size = {256.0F * static_cast<float>(texture.width), 256.0F * static_cast<float>(texture.height)};
    const auto place_of = [size](const Vertex& corner) { return Four{corner.u, corner.v} * size - 127.5F; };
    const Slope colours(corners, channels_of(a.colour), channels_of(b.colour), channels_of(c.colour));
    const Slope places(corners, place_of(a), place_of(b), place_of(c));
    const auto texel_at = [&texture](Four place) {
        const FourWhole whole = __builtin_convertvector(place, FourWhole);
        return sample(texture, whole[0], whole[1]);
    };
    const u32 first_texel = texel_at(places.first), flat = tinted(a.colour, first_texel);
    const auto lean = [](const Vertex& from, const Vertex& to) { return (to.x - from.x) / (to.y - from.y); };
    const float long_lean = lean(a, c), upper_lean = lean(a, b), lower_lean = lean(b, c);
    for (int y = top; y < bottom; ++y) {
        const float middle = static_cast<float>(y) + 0.5F, down = middle - a.y, one = a.x + long_lean * down;
        const float other = middle < b.y ? a.x + upper_lean * down : b.x + lower_lean * (middle - b.y);
        const int left = pixel_from(std::min(one, other), bounds.left, bounds.right);
        u32* pixel = line(room, y) + left;
        u32* const end = line(room, y) + pixel_from(std::max(one, other), bounds.left, bounds.right);
        if (pixel >= end) continue;
        if (one_colour && one_texel) {
            if (flat >= opaque) fill_line(std::exchange(pixel, end), end, flat);
            for (; pixel != end; ++pixel) blend_in(*pixel, flat);
            continue;
        }
        const float across = static_cast<float>(left) + 0.5F - a.x;
        Four colour = colours.first + colours.across * across + colours.down * down;
        Four place = places.first + places.across * across + places.down * down;
        for (; pixel != end; ++pixel, colour += colours.across, place += places.across) {
            const u32 texel = one_texel ? first_texel : texel_at(place);
            if (texel >> 24 != 0) blend_in(*pixel, tinted(one_colour ? a.colour : colour_of(colour), texel));
        }
    }
}

void SoftwareScreen::add_triangle(const std::array<Vertex, 3>& corners, int top, int bottom) {
    if (top >= bottom) return;
    for (int strip = top / strip_rows; strip * strip_rows < bottom; ++strip)
        strips_[strip].push_back(static_cast<u32>(triangles_.size()));
    triangles_.push_back({corners, static_cast<u32>(batches_.size() - 1)});
}

void SoftwareScreen::draw(const Vertex* vertices, std::span<const u16> indices, const Texels& texture,
                          const picture::Rect& clip) {
    const Bounds bounds = bounds_of(clip);
    if (bounds.left >= bounds.right || bounds.top >= bounds.bottom) return;
    const auto corner = [&](std::size_t at) {
        const Vertex& given = vertices[indices[at]];
        return Vertex{given.x * surface_.density, given.y * surface_.density, given.u, given.v,
                      swap_red_and_blue(given.colour)};
    };
    batches_.push_back({bounds, texture});
    for (std::size_t at = 0; at + 3 <= indices.size(); at += 3) {
        std::array corners = {corner(at), corner(at + 1), corner(at + 2)};
        for (const int upper : {0, 1, 0}) {
            if (corners[upper].y > corners[upper + 1].y) std::swap(corners[upper], corners[upper + 1]);
        }
        add_triangle(corners, pixel_from(corners[0].y, bounds.top, bounds.bottom),
                     pixel_from(corners[2].y, bounds.top, bounds.bottom));
    }
}

void SoftwareScreen::draw(const Vertex* vertices, std::span<const u16> indices, GLuint texture,
                          const picture::Rect& clip) {
    Texels texels;
    glBindTexture(GL_TEXTURE_2D, texture);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &texels.width);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &texels.height);
    std::vector<u32>& data = texels_.emplace_back(i64{texels.width} * texels.height);
    if (data.empty()) return;
    glGetTexImage(GL_TEXTURE_2D, 0, colour_format.layout, colour_format.type, data.data());
    texels.data = data.data();
    draw(vertices, indices, texels, clip);
}

void SoftwareScreen::copy(const u32* pixels, const picture::Rect& area, const picture::Rect& clip) {
    const Bounds most = bounds_of(clip);
    const Bounds bounds = {
        std::max(static_cast<int>(area.left), most.left), std::max(static_cast<int>(area.top), most.top),
        std::min(static_cast<int>(area.right), most.right), std::min(static_cast<int>(area.bottom), most.bottom)};
    if (bounds.left >= bounds.right) return;
    batches_.push_back({bounds, {}, pixels, area});
    add_triangle({}, bounds.top, bounds.bottom);
}

void SoftwareScreen::draw_strip(int strip, u32* room) const {
    const int top = strip * strip_rows;
    fill_line(room, room + i64{strip_rows} * surface_.width, background_);
    for (const u32 number : strips_[strip]) {
        const auto& [whole, texture, pixels, area] = batches_[triangles_[number].batch];
        const Bounds bounds = {whole.left, std::max(whole.top, top), whole.right,
                               std::min(whole.bottom, top + strip_rows)};
        if (pixels == nullptr) {
            draw_triangle(triangles_[number].corners, texture, bounds, room);
            continue;
        }
        const i64 skipped = bounds.left - static_cast<i64>(area.left), width = static_cast<i64>(area.width());
        for (int y = bounds.top; y < bounds.bottom; ++y) {
            std::copy_n(pixels + (y - static_cast<i64>(area.top)) * width + skipped, bounds.right - bounds.left,
                        line(room, y) + bounds.left);
        }
    }
}

void SoftwareScreen::upload(int strip, const u32* room) const {
    const auto [width, height, density] = surface_;
    const int top = strip * strip_rows, rows = std::min(strip_rows, height - top);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, rows, window_format.layout, window_format.type, room);
    glBlitFramebuffer(0, 0, width, rows, 0, height - top, width, height - top - rows, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

void SoftwareScreen::present() {
    if (pixels_.empty()) return;
    if (texture_.name() == 0) {
        texture_ = make_texture(window_format, surface_.width, strip_rows, nullptr);
        framebuffer_ = GlObject(GlKind::Framebuffer);
        glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_.name());
        glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture_.name(), 0);
    }
    glBindTexture(GL_TEXTURE_2D, texture_.name());
    glDisable(GL_SCISSOR_TEST);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_.name());
    // A second thread draws from the bottom up until it meets this thread, which alone may call GL.
    const auto strips = static_cast<int>(strips_.size());
    int next = 0, last = strips;
    parallel_for(strips, 2, [&](u64 /*index*/, u32 worker) {
        const int strip = worker == 0 ? next++ : --last;
        draw_strip(strip, room_for(worker == 0 ? 0 : strip));
        if (worker == 0) upload(strip, room_for(0));
    });
    for (; next < strips; ++next) upload(next, room_for(next));
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
}

}  // namespace gridlens::render
