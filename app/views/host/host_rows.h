// The host's thread and the GPU's streams, each a row along the time axis.
#pragma once

#include "app/views/host/host_timeline.h"

namespace gridlens::views::host {

/// The height that the rows need if each is `row` units high.
float rows_height(const HostTimeline& timeline, const Style& style, float row);
void draw_rows(const Sketch& sketch, Rect area, const HostTimeline& timeline);
Colour colour_of(GpuEngine engine, const Theme& theme);

}  // namespace gridlens::views::host
