// The colours of CUDA C++, a line at a time.
#pragma once

#include "app/picture/typeset.h"

namespace gridlens::picture {

/// The runs hold the line's bytes as they are. `in_comment` says whether a /* comment is open, before and after.
std::vector<Run> highlighted(std::string_view line, bool& in_comment, const Theme& theme);

}  // namespace gridlens::picture
