// The card with a warp's lanes side by side at one source line: a row for each variable, and a column for each lane.
#pragma once

#include "app/picture/drawing.h"

namespace gridlens::picture {

struct LaneRow {
    std::string name;
    std::array<std::string, warp_size> values;
};

/// Long fractions are cut, to keep the columns narrow.
std::string brief_value(const std::string& value, bool is_number);

/// The innermost few of the locals, and of those parameters that differ between lanes. With `sparse`, a variable
/// that is unset or is the lane's own number in every lane is left out.
std::vector<LaneRow> lane_rows(const BlockState& block, bool hidden, bool sparse = false);

/// The lanes of the warp that has just run. The card reads best in a wide spot.
float draw_lanes(Drawing& drawing, const run::Frame& frame, const Style& style, Spot spot);

}  // namespace gridlens::picture
