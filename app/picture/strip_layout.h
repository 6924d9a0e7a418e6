// The picture of a 1D launch: one row of threads above a row for each flat buffer, with the middle folded away.
#pragma once

#include "app/picture/stage_layout.h"

namespace gridlens::picture {

/// Gives the stage its panes. False, with the stage unchanged, if the launch or its shown buffer is not 1D, or is too
/// irregular to fold into the area.
bool lay_out_strip(Stage& stage, const run::Frame& frame, Rect area, const Style& style, const StageOptions& options);

}  // namespace gridlens::picture
