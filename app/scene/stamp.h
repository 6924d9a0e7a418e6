// The comment by which Gridlens knows a scene file that it generated, for as long as nobody changes the file.
#pragma once

#include <string>
#include <string_view>

namespace gridlens::scene {

/// The text, below a comment that holds its checksum.
std::string with_stamp(std::string_view scene_text);

/// Whether the text is exactly what with_stamp() gave.
bool has_valid_stamp(std::string_view text);

}  // namespace gridlens::scene
