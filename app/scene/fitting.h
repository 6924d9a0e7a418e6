// Carries what the user has set up over to a changed scene.
#pragma once

#include "app/scene/scene.h"

namespace gridlens::scene {

/// Takes out of the slide whatever names a slider, a buffer or a launch that the scene does not have.
void fit_slide(const Scene& scene, Slide& slide);

/// The deck of `before`, for `after`. A slider that was left at its defining value follows that value.
Deck fitted_deck(const Scene& before, const Scene& after, Deck deck);

/// Gives the scene's sliders, and what its deck says of sliders and buffers, their new names.
void rename_in_deck(Scene& scene, const std::map<std::string, std::string>& new_names);

}  // namespace gridlens::scene
