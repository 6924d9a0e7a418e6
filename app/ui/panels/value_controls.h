// The controls for a scene's sliders and switches and for a hardware view, which the left panel and the presenter
// share.
#pragma once

#include "app/document/document.h"
#include "app/ui/widgets/widgets.h"
#include "app/views/diagram.h"

namespace gridlens::ui {

/// The height that each of these controls needs.
float value_control_height(const Widgets& ui);
/// A slider or a switch of the scene, by name.
void draw_value_control(Widgets& ui, document::Document& document, const std::string& name, Rect area);
void draw_view_control(Widgets& ui, scene::State& state, const views::ViewControl& control, Rect area);

}  // namespace gridlens::ui
