// Every colour, and the look of each state of a cell. States differ by shape as well as by colour.
#pragma once

#include <array>
#include <string_view>

#include "app/picture/cell_code.h"

namespace gridlens::picture {

struct Colour {
    u8 r = 0, g = 0, b = 0, a = 0;  ///< the default is no colour at all
    bool operator==(const Colour&) const = default;
};

constexpr Colour rgb(u32 hex) {
    return {static_cast<u8>(hex >> 16), static_cast<u8>(hex >> 8), static_cast<u8>(hex), 255};
}

/// For text on one of the theme's hues, which are light in every theme.
inline constexpr Colour ink_on_hue = rgb(0x1a2030);

/// `share` of the way from `from` to `to`.
Colour blend(Colour from, Colour to, float share);

enum class ThemeKind : u8 { Light, Dark, Contrast };
inline constexpr std::array<std::string_view, 3> theme_words = {"light", "dark", "contrast"};

struct Theme {
    Colour paper, panel, card, border;  ///< behind the picture, behind the controls, behind a card, and their lines
    Colour ink, muted, frame;           ///< text, quieter text, and a block's outline
    Colour accent, on_accent, highlight;
    Colour good, good_wash, warning, warning_wash, bad, bad_wash;
    Colour block_index, block_size, thread_index, grid_size, keyword;
    Colour raced, outside, unwritten, masked, masked_wash, idle;
    std::array<Colour, hue_count + 1> hues;
    bool operator==(const Theme&) const = default;
};

/// With `colour_blind`, the hues stay apart for people with any of the common colour deficiencies.
Theme theme_of(ThemeKind kind, bool colour_blind = false);

/// shaders/paint.frag draws the same shapes as cell_marks().
enum class CellShape : u8 { Square, Round, Hatched, Dashed, Outlined, Ringed, Octagon };

struct CellLook {
    CellShape shape = CellShape::Square;
    Colour fill;
    Colour mark;   ///< of the shape's hatching, outline, ring or corner dot
    Colour plain;  ///< of a cell that is too small for a shape
    Colour label;
};

CellLook look_of(CellCode code, const Theme& theme);

/// Below this many pixels, a cell is a plain patch of colour.
inline constexpr float smallest_shape = 6;

// The proportions of the shapes, as shares of a cell's side.
inline constexpr float corner_radius = 0.12F, round_radius = 0.42F, octagon_cut = 0.26F;
inline constexpr float dot_inset = 0.17F, dot_radius = 0.09F;
/// A cell's side, and a ring's distance from the edge, in widths of a shape's lines.
inline constexpr float side_in_lines = 22, ring_inset = 1.7F;

}  // namespace gridlens::picture
