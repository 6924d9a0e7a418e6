// Code as people paste it: kernels among host lines, "..." and the punctuation of a slide.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/source/tokens.h"

namespace gridlens::scene {

struct Sifted {
    std::string text;            ///< what nvcc is given; every line keeps its number
    std::vector<u32> set_aside;  ///< the lines from which something was left out, in order
};

/// The end of the statement, definition or line of prose that starts at `begin`.
std::size_t piece_end(source::Tokens tokens, std::size_t begin);

/// Keeps preprocessor lines, types, device code, and the constants and functions that it names. Curly quotes, dashes
/// and special spaces become ASCII. What may be a slip inside device code is kept, for nvcc to report.
Sifted sift(std::string_view code);

/// Lines that make nvcc instantiate those of `kernels` that are templates in `code`: "scale<float, 4>".
std::string instantiations(std::string_view code, std::span<const std::string> kernels);

/// "line 3", "lines 3, 7-9".
std::string lines_text(std::span<const u32> lines);

}  // namespace gridlens::scene
