// What lights up with the selection: a thread's elements, or an element's threads.
#pragma once

#include "app/picture/stage_layout.h"

namespace gridlens::picture {

/// A trace's accesses, the latest first. Those in the middle of a very long trace are left out.
std::vector<const Access*> latest_accesses(const ThreadTrace& trace);

/// The ids in a pane that are selected or linked to the selection, the foremost first. While stepping, a thread is
/// linked to the elements that it has used so far, and the latest is foremost until its block has finished.
std::vector<u64> linked_ids(const Pane& pane, const run::Frame& frame);

/// The outlines of linked cells and the arrow between the panes; the warp that has just run; and, where cells are too
/// small to find it by eye, a ring round each finding's example.
void draw_links(Drawing& drawing, const Stage& stage, const run::Frame& frame, const Style& style);

}  // namespace gridlens::picture
