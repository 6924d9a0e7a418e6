// The one rule that gives a value its colour. It does not depend on the theme, so that a photograph stays itself.
#pragma once

#include <span>

#include "app/picture/theme.h"
#include "app/run/frame.h"

namespace gridlens::picture {

struct ValueScale {
    enum class Kind : u8 {
        Ramp,  ///< from pale to dark blue; where there are both signs, 0 is pale and what is below it is orange
        Grey,  ///< from black to white
        Rgb,   ///< three numbers, each from none of its colour to all
    };
    Kind kind = Kind::Ramp;
    std::vector<Scalar> scalars;  ///< those of a cell that count: three for Rgb, and otherwise one
    double low = 0, high = 1;

    /// `cell` is the bytes of an element or, for Rgb, of a pixel. A NaN is magenta.
    Colour colour(std::span<const std::byte> cell) const;
    /// For one number, on a scale that is not Rgb.
    Colour colour(double number) const;
};

/// How many of the buffer's elements make one pixel, if its last size is that of a pixel: 3 for [rows][columns][3].
/// A size of 1 or 4 counts only for bytes, or in a scene that has a picture.
std::optional<u32> elements_in_pixel(const run::Outcome& outcome, std::size_t buffer);

/// A picture's scale is from 0 to 255, or to 1. Any other covers the buffer's values after the launch and, while
/// stepping, before it too. With `as_pixels`, a cell has elements_in_pixel() elements.
ValueScale value_scale(const run::Frame& frame, std::size_t buffer, bool as_pixels = false);

/// A ramp over the values of any array, given as the bytes of its elements.
ValueScale ramp_over(const ValueType& type, std::span<const std::byte> values);

/// Black or white, whichever can be read on the colour.
Colour ink_on(Colour colour);

}  // namespace gridlens::picture
