#include "app/picture/theme.h"

#include <cmath>

namespace gridlens::picture {
namespace {

constexpr Colour white = rgb(0xffffff), black = rgb(0x000000);

Theme light_or_dark(bool is_dark) {
    const auto pick = [is_dark](u32 light, u32 dark) { return rgb(is_dark ? dark : light); };
    return {.paper = pick(0xffffff, 0x12151d),
            .panel = pick(0xf4f6fa, 0x1a1f2a),
            .card = pick(0xffffff, 0x222836),
            .border = pick(0xdde1e9, 0x343c4e),
            .ink = pick(0x1a2030, 0xe9ecf3),
            .muted = pick(0x626b80, 0x9ea8bd),
            .frame = pick(0x8d96a9, 0x6b758c),
            .accent = pick(0x2457d6, 0x6f9bff),
            .on_accent = pick(0xffffff, 0x0d1322),
            .highlight = pick(0xe5ecfd, 0x2e3c60),
            .good = pick(0x11703f, 0x6fd89e),
            .good_wash = pick(0xe5f5ec, 0x183326),
            .warning = pick(0x8a5300, 0xf3c266),
            .warning_wash = pick(0xfdf2da, 0x3a2f17),
            .bad = pick(0xb8261a, 0xff9488),
            .bad_wash = pick(0xfdeae7, 0x40201e),
            .block_index = pick(0x155fb8, 0x7db8ff),
            .block_size = pick(0x0b7550, 0x62d6a8),
            .thread_index = pick(0xb34c00, 0xffa866),
            .grid_size = pick(0x8236b8, 0xd0a2f7),
            .keyword = pick(0x4a4f9c, 0xaab0f5),
            .raced = pick(0x7431b4, 0x8a45d0),
            .outside = pick(0xc92a1c, 0xd93425),
            .unwritten = pick(0x39425a, 0xf0f2f8),
            .masked = pick(0xb4bbc9, 0x4d566b),
            .masked_wash = pick(0xf0f2f6, 0x1f2430),
            .idle = pick(0xdde1e9, 0x39415a),
            .hues = {pick(0xa6cbf0, 0x86b3e2), pick(0xf8cf87, 0xe5b765), pick(0xa0dcc3, 0x7cc4a6),
                     pick(0xebb5d5, 0xd697bb), pick(0xf2e99c, 0xd9cf78), pick(0xc4bcf0, 0xa79edf),
                     pick(0xc6dd94, 0xaac572), pick(0x7fb2bd, 0x5f97a3)}};
}

Theme high_contrast() {
    Theme theme = light_or_dark(false);
    theme.panel = white;
    theme.ink = theme.muted = theme.border = theme.frame = theme.unwritten = theme.keyword = black;
    theme.accent = rgb(0x0030b0);
    theme.highlight = rgb(0xfff27a);
    theme.masked = rgb(0x8a8a8a);
    theme.masked_wash = white;
    theme.idle = rgb(0xcccccc);
    for (Colour* colour : {&theme.good, &theme.warning, &theme.bad, &theme.block_index, &theme.block_size,
                           &theme.thread_index, &theme.grid_size, &theme.raced, &theme.outside}) {
        *colour = blend(*colour, black, 0.25F);
    }
    theme.hues = {rgb(0x6db6ff), rgb(0xffb13d), rgb(0x4fd6a0), rgb(0xff94cf),
                  rgb(0xfaec45), rgb(0xb3a3ff), rgb(0xa6d944), rgb(0x58aebf)};
    return theme;
}

}  // namespace

Colour blend(Colour from, Colour to, float share) {
    const auto part = [share](u8 a, u8 b) {
        return static_cast<u8>(std::lround(std::lerp(static_cast<float>(a), static_cast<float>(b), share)));
    };
    return {part(from.r, to.r), part(from.g, to.g), part(from.b, to.b), part(from.a, to.a)};
}

Theme theme_of(ThemeKind kind, bool colour_blind) {
    Theme theme = kind == ThemeKind::Contrast ? high_contrast() : light_or_dark(kind == ThemeKind::Dark);
    if (colour_blind) {
        // Seven colours of Paul Tol's "light" scheme, which is made for labelled cells.
        theme.hues = {rgb(0x77aadd), rgb(0xeedd88), rgb(0xee8866), rgb(0x99ddff),
                      rgb(0xaaaa00), rgb(0xffaabb), rgb(0x44bb99), theme.hues[mixed_hue]};
    }
    return theme;
}

CellLook look_of(CellCode code, const Theme& theme) {
    const Colour hue = theme.hues.at(code.hue());
    const Colour faint = blend(theme.paper, theme.idle, 0.35F);
    switch (code.state()) {
        case CellState::Empty: break;
        case CellState::Pending: return {CellShape::Outlined, theme.paper, theme.idle, faint, theme.muted};
        case CellState::Idle: return {CellShape::Square, theme.idle, {}, theme.idle, theme.ink};
        case CellState::Started: {
            const Colour wash = blend(theme.paper, hue, 0.25F);
            return {CellShape::Outlined, wash, hue, blend(theme.paper, hue, 0.45F), theme.ink};
        }
        case CellState::Read: return {CellShape::Round, hue, {}, blend(theme.paper, hue, 0.7F), ink_on_hue};
        case CellState::Written:
            return {CellShape::Square, hue, code.several() ? ink_on_hue : Colour{}, hue, ink_on_hue};
        case CellState::Masked:
            return {CellShape::Hatched, theme.masked_wash, theme.masked, blend(theme.masked, theme.masked_wash, 0.15F),
                    theme.muted};
        case CellState::Unwritten:
            return {CellShape::Dashed, theme.warning_wash, blend(theme.unwritten, theme.paper, 0.4F), theme.unwritten,
                    theme.ink};
        case CellState::ReadUnset:
            return {CellShape::Hatched, theme.bad_wash, blend(theme.bad, theme.bad_wash, 0.6F),
                    blend(theme.bad, theme.bad_wash, 0.4F), theme.ink};
        case CellState::Raced: return {CellShape::Ringed, theme.raced, white, theme.raced, white};
        case CellState::OutOfBounds: return {CellShape::Octagon, theme.outside, {}, theme.outside, white};
    }
    return {};
}

}  // namespace gridlens::picture
