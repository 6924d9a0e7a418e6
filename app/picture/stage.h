// The main picture: the launch, its threads, its buffers, and the links between them.
#pragma once

#include "app/picture/stage_layout.h"

namespace gridlens::picture {

void draw_stage(Drawing& drawing, const Stage& stage, const run::Frame& frame, const Style& style);

/// The thread or element under a point. Among merged cells, the one whose state is shown.
std::optional<scene::Selection> pick(const Stage& stage, const run::Frame& frame, Point point);

/// The id of the cell that stands for the selection in a pane: itself, or the first that it is linked to.
std::optional<u64> focused_id(const Pane& pane, const run::Frame& frame);

}  // namespace gridlens::picture
