// Setting text: aligned on one line, cut to a width, or flowed over several.
#pragma once

#include "app/picture/drawing.h"

namespace gridlens::picture {

/// The run in parts, with its names in the code font: what stands between backticks, and whatever is spelt as only code
/// is, such as c[3], blockIdx.x, d_in and __syncthreads().
std::vector<Run> with_code(const Run& run);

/// For a label that has only one font.
std::string without_backticks(std::string text);

enum class Align : u8 { Left, Centre, Right };

inline constexpr float line_spacing = 1.4F;

/// `at` is the run's left end, middle or right end, halfway up its digits. Gives the width.
float put(Drawing& drawing, const Style& style, const Run& run, float size, Point at, Align align = Align::Left);

/// The text, or as much of it as fits before an ellipsis.
std::string shortened(const Style& style, const Run& run, float size, float width);

float width_of(const Style& style, const std::vector<Run>& runs, float size);

/// The largest size up to `size`, but not below `least`, at which the runs fit on one line.
float size_to_fit(const Style& style, const std::vector<Run>& runs, float size, float least, float width);

/// Breaks at blanks, and inside a word that is too long for a line; lines after a break are indented. `corner` is
/// the top left. Gives the height.
float flow(Drawing& drawing, const Style& style, const std::vector<Run>& runs, float size, Point corner, float width,
           float indent = 0);

/// The height that flow() would take.
float flow_height(const Style& style, const std::vector<Run>& runs, float size, float width);

}  // namespace gridlens::picture
