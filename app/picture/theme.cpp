#include "app/picture/theme.h"

#include <cmath>

namespace gridlens::picture {
namespace {

constexpr Colour white = rgb(0xffffff), black = rgb(0x000000);

constexpr Theme light = {.paper = white,
                         .panel = rgb(0xf4f6fa),
                         .card = white,
                         .border = rgb(0xdde1e9),
                         .ink = ink_on_hue,
                         .muted = rgb(0x626b80),
                         .frame = rgb(0x8d96a9),
                         .accent = rgb(0x2457d6),
                         .on_accent = white,
                         .highlight = rgb(0xe5ecfd),
                         .good = rgb(0x11703f),
                         .good_wash = rgb(0xe5f5ec),
                         .warning = rgb(0x8a5300),
                         .warning_wash = rgb(0xfdf2da),
                         .bad = rgb(0xb8261a),
                         .bad_wash = rgb(0xfdeae7),
                         .block_index = rgb(0x155fb8),
                         .block_size = rgb(0x0b7550),
                         .thread_index = rgb(0xb34c00),
                         .grid_size = rgb(0x8236b8),
                         .keyword = rgb(0x4a4f9c),
                         .raced = rgb(0x7431b4),
                         .outside = rgb(0xc92a1c),
                         .unwritten = rgb(0x39425a),
                         .masked = rgb(0xb4bbc9),
                         .masked_wash = rgb(0xf0f2f6),
                         .idle = rgb(0xdde1e9),
                         .hues = {rgb(0xa6cbf0), rgb(0xf8cf87), rgb(0xa0dcc3), rgb(0xebb5d5), rgb(0xf2e99c),
                                  rgb(0xc4bcf0), rgb(0xc6dd94), rgb(0x7fb2bd)}};

constexpr Theme dark = {.paper = rgb(0x12151d),
                        .panel = rgb(0x1a1f2a),
                        .card = rgb(0x222836),
                        .border = rgb(0x343c4e),
                        .ink = rgb(0xe9ecf3),
                        .muted = rgb(0x9ea8bd),
                        .frame = rgb(0x6b758c),
                        .accent = rgb(0x6f9bff),
                        .on_accent = rgb(0x0d1322),
                        .highlight = rgb(0x2e3c60),
                        .good = rgb(0x6fd89e),
                        .good_wash = rgb(0x183326),
                        .warning = rgb(0xf3c266),
                        .warning_wash = rgb(0x3a2f17),
                        .bad = rgb(0xff9488),
                        .bad_wash = rgb(0x40201e),
                        .block_index = rgb(0x7db8ff),
                        .block_size = rgb(0x62d6a8),
                        .thread_index = rgb(0xffa866),
                        .grid_size = rgb(0xd0a2f7),
                        .keyword = rgb(0xaab0f5),
                        .raced = rgb(0x8a45d0),
                        .outside = rgb(0xd93425),
                        .unwritten = rgb(0xf0f2f8),
                        .masked = rgb(0x4d566b),
                        .masked_wash = rgb(0x1f2430),
                        .idle = rgb(0x39415a),
                        .hues = {rgb(0x86b3e2), rgb(0xe5b765), rgb(0x7cc4a6), rgb(0xd697bb), rgb(0xd9cf78),
                                 rgb(0xa79edf), rgb(0xaac572), rgb(0x5f97a3)}};

Theme high_contrast() {
    Theme theme = light;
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
    Theme theme = kind == ThemeKind::Light ? light : kind == ThemeKind::Dark ? dark : high_contrast();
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
