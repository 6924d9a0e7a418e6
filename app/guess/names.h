// What the name of a kernel's parameter suggests about its meaning.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gpu/base/numbers.h"

namespace gridlens::guess {

/// Whether the name, in lower case, contains one of `parts`.
bool has_part(std::string_view name, std::initializer_list<std::string_view> parts);

/// For a name such as `radius` or `stride`, a value that suits it.
std::optional<i64> small_value_for(std::string_view name);

/// Whether the name reads like a length: `n`, `numRows`, `width`.
bool sounds_like_size(std::string_view name);

/// 0 for `cols` or `width`, 1 for `rows`, 2 for `depth`.
std::optional<int> axis_suggested_by(std::string_view name);

/// Whether the name reads like the distance between rows: `pitch`, `lda`.
bool sounds_like_pitch(std::string_view name);

/// Whether the name is that of a function which divides and rounds up: `cdiv`, `CEIL_DIV`, `divUp`.
bool sounds_like_ceil_div(std::string_view name);

/// A literal for a floating parameter.
std::string real_value_for(std::string_view name);

}  // namespace gridlens::guess
