#include "app/render/field_painter.h"

#include <algorithm>
#include <cmath>

namespace gridlens::render {
namespace {

using picture::Colour;

GlObject looks_texture(const picture::Theme& theme) {
    constexpr std::size_t codes = picture::CellCode::count;
    std::vector<Colour> texels(4 * codes);
    for (u32 bits = 0; bits < codes; ++bits) {
        const picture::CellLook look = look_of(picture::CellCode::of_bits(bits), theme);
        texels[bits] = look.fill;
        texels[codes + bits] = look.mark;
        texels[2 * codes + bits] = look.plain;
        texels[3 * codes + bits].r = static_cast<u8>(look.shape);
    }
    return make_texture(colour_format, codes, 4, texels.data());
}

struct PixelBand {
    float band = -1, centre = 0, half = 0;
};

void fill(std::span<PixelBand> pixels, const std::vector<picture::Band>& bands, float origin) {
    for (std::size_t i = 0; i < bands.size(); ++i) {
        const float from = bands[i].from - origin, to = bands[i].to - origin;
        const auto end = std::min(static_cast<std::size_t>(std::max(to, 0.0F)), pixels.size());
        for (auto pixel = static_cast<std::size_t>(std::max(from, 0.0F)); pixel < end; ++pixel)
            pixels[pixel] = {static_cast<float>(i), (from + to) / 2, (to - from) / 2};
    }
}

}  // namespace

const FieldPainter::Prepared* FieldPainter::prepare(const picture::CellField& field, const picture::Theme& theme) {
    if (field.area().empty()) return nullptr;
    if (program_.name() == 0) program_ = make_program("", {"paint.frag"}, GL_FRAGMENT_SHADER);
    if (looks_.name() == 0 || theme != theme_) looks_ = looks_texture(theme);
    theme_ = theme;

    // The layout is separable, so two short tables spare the shader every division.
    const auto size = static_cast<std::size_t>(std::max(field.viewport.width(), field.viewport.height())) + 1;
    std::vector<PixelBand> pixels(2 * size);
    fill(std::span(pixels).first(size), field.bands.columns, field.viewport.left);
    fill(std::span(pixels).last(size), field.bands.rows, field.viewport.top);
    const GlObject& codes = resolver_.resolve(field.sheet, field.bands);
    GlObject pixel_bands = make_texture(three_float_format, size, 2, pixels.data());
    return &prepared_.emplace_back(&codes, std::move(pixel_bands), field.viewport, field.area());
}

void FieldPainter::paint(const Prepared& field, const picture::Rect& clip, const Surface& surface) const {
    const picture::Rect area = field.area.clipped(clip);
    if (area.empty()) return;
    const auto device = [&](float pixels) { return static_cast<GLint>(std::lround(pixels * surface.density)); };
    Pass pass(program_);
    pass.bind("codes", *field.codes);
    pass.bind("pixel_bands", field.pixel_bands);
    pass.bind("looks", looks_);
    pass.set_real("corner", field.viewport.left * surface.density,
                  static_cast<float>(surface.height) - field.viewport.top * surface.density);
    pass.set_real("density", surface.density);
    glDisable(GL_SCISSOR_TEST);
    glViewport(device(area.left), surface.height - device(area.bottom), device(area.right) - device(area.left),
               device(area.bottom) - device(area.top));
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    pass.draw();
}

void FieldPainter::end_frame() {
    prepared_.clear();
    resolver_.end_frame();
}

}  // namespace gridlens::render
