// Schematic floor plans of a CPU and of a GPU. The counts of cores and SMs are real; the shares of area only show the
// kind of difference, and are measured from no die.
#pragma once

#include "app/views/parts.h"

namespace gridlens::views {

/// What the colours of both plans mean.
std::vector<KeyEntry> chip_key(const Theme& theme);

void draw_cpu_plan(Drawing& drawing, const Style& style, Rect area, u32 cores);

/// All but the first `busy` SMs are faint. Gives each SM's rectangle.
std::vector<Rect> draw_gpu_plan(Drawing& drawing, const Style& style, Rect area, u32 count, u64 busy);

}  // namespace gridlens::views
