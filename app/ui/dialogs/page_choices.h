// The part of the Export dialog that asks what goes into a page for a browser.
#pragma once

#include "app/page_file/choices.h"
#include "app/ui/widgets/widgets.h"

namespace gridlens::ui {

void draw_page_choices(Widgets& ui, const scene::Scene& scene, const scene::Deck& deck, page_file::Choices& choices);

}  // namespace gridlens::ui
