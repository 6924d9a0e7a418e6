// How much a scene may hold.
#pragma once

#include <cstddef>

namespace gridlens::scene {

inline constexpr std::size_t most_items = 10000;  ///< of any array or table: launches, pins
inline constexpr std::size_t most_names = 1000;   ///< of sliders, of switches, and of buffers before they are run
inline constexpr std::size_t deepest_toml = 256;  ///< for dotted keys; the parser has the same limit for brackets
inline constexpr std::size_t longest_expression = 1000;  ///< in characters, which also bounds the depth of its tree

}  // namespace gridlens::scene
