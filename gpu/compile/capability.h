// The compute capability that a source is compiled for: 75, 80 or 90. The least that will do is taken, because its PTX
// runs on the most GPUs.
#pragma once

#include <optional>
#include <string_view>

namespace gridlens::compile {

/// For an older GPU, a tile of several warps compiles, but needs memory that the program must supply.
bool has_wide_tiles(std::string_view text);

/// Where to start. It is above 75 for code that would compile for less, but not do its work there.
int least_capability(std::string_view text);

/// What to try after nvcc gave these errors for `capability`. None if a newer GPU cannot be the cure.
std::optional<int> capability_after(std::string_view messages, int capability);

/// The most that the errors of ptxas ask for; 0 if they ask for nothing.
int capability_asked_by(std::string_view messages);

}  // namespace gridlens::compile
