// Code as people paste it: kernels among host lines, "..." and the punctuation of a slide.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/source/compile_input.h"
#include "gpu/source/tokens.h"

namespace gridlens::scene {

/// The comment in place of a line of a notebook's cell or a Python file that holds no CUDA. A listing does not show it.
inline constexpr std::string_view python_line = "// (Python)";

struct Sifted {
    std::string text;            ///< what nvcc is given; every line keeps its number
    std::vector<u32> set_aside;  ///< the lines from which something was left out, in order
};

/// Keeps preprocessor lines, types, device code, and the constants and functions that it names. Curly quotes, dashes
/// and special spaces become ASCII. What may be a slip inside device code is kept, for nvcc to report.
Sifted sift(std::string_view code);

/// Lines that make nvcc instantiate those of `kernels` that are templates in `code`: "scale<float, 4>".
std::string instantiations(std::string_view code, std::span<const std::string> kernels);

/// "line 3", "lines 3, 7-9".
std::string lines_text(std::span<const u32> lines);

/// Sentences on what the compiler left out; empty if it left out nothing.
std::string omissions_text(const source::Omissions& omissions);

}  // namespace gridlens::scene
