// Carries what the user has set up over to a changed scene.
#pragma once

#include "app/scene/scene.h"

namespace gridlens::document {

/// Takes out of the slide whatever names a slider, a buffer or a launch that the scene does not have.
void fit_slide(const scene::Scene& scene, scene::Slide& slide);

/// The deck of `before`, for `after`. A slider that was left at its defining value follows that value.
scene::Deck fitted_deck(const scene::Scene& before, const scene::Scene& after, scene::Deck deck);

}  // namespace gridlens::document
