// The settings of a scene that need a compile each, since a page has no compiler.
#pragma once

#include "app/scene/scene.h"

namespace gridlens::page_file {

inline constexpr std::size_t most_combinations = 128;  ///< of one scene

/// The values of the deck's states, and of its questions as they may be posed.
std::vector<scene::Values> stated_values(const scene::Scene& scene);

/// Every setting of the switches and the compile-time sliders, with the other sliders as the scene opens. A slider
/// takes the values of its range, and any that the deck states. Throws Unsupported for more than most_combinations.
std::vector<scene::Values> combinations_of(const scene::Scene& scene);

/// Applies "NAME=A..B" to the slider of that name in each scene that has one. Throws BadInput if none has.
void set_range(std::vector<scene::Scene>& scenes, std::string_view assignment);

}  // namespace gridlens::page_file
