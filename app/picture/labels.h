// The text in the cells, once they are large enough to hold it.
#pragma once

#include "app/picture/stage_layout.h"

namespace gridlens::picture {

/// The label of each of these cells, from the record. The ids must rise.
std::vector<std::string> labels_of(const Sheet& sheet, const run::Frame& frame, std::span<const u64> ids);

/// The width at size 1 of the widest of those labels. It reads the record only for values.
float widest_label(const Sheet& sheet, const run::Frame& frame, std::span<const u64> ids, const Style& style);

/// An element's value at the frame's time, in full; none where nothing has set it.
std::optional<std::string> value_of(const run::Frame& frame, std::size_t buffer, u64 index);

/// All labels in view have one size. False if that would be too small to read, and then none is drawn.
bool draw_labels(Drawing& drawing, const Pane& pane, const run::Frame& frame, const Style& style);

/// The shown launch's grid, an axis a line. While the answers are hidden, each sum ends in a question mark.
std::vector<std::string> grid_sums(const scene::Scene& scene, const scene::Setup& setup, bool hidden);

}  // namespace gridlens::picture
