// Says in a sentence what the arrays view has lit up.
#pragma once

#include "app/views/arrays/highlights.h"

namespace gridlens::views::arrays {

/// "c[5][6]", or only the name of a variable that is no array.
std::string element_text(const Array& array, u32 index);

/// "a[5][0..7]" for a box of elements, "a[3], a[9]" for two, and otherwise "12 elements of a". The indices rise, and
/// there is at least one.
std::string elements_text(const Array& array, std::span<const u32> indices);

/// "c[5][6] comes from a[5][0..7] and b[0..7][6]." Code stands between backticks. Empty if nothing is lit up.
std::string summary_of(const run::Frame& frame, const ArrayUses& uses, const Highlights& highlights);

}  // namespace gridlens::views::arrays
