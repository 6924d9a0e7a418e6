// The host's memory beside the device's, at one moment.
#pragma once

#include "app/views/host/host_timeline.h"

namespace gridlens::views::host {

/// The most arrays that one side has at once, up to a limit, so that the layout holds still from call to call.
std::size_t array_rows_of(const Program& program);
/// The height that the memories need if each array's row is `row` units high.
float memories_height(std::size_t array_rows, const Style& style, float row);
void draw_memories(const Sketch& sketch, Rect area, const HostTimeline& timeline, std::size_t array_rows);

}  // namespace gridlens::views::host
