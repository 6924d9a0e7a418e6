// The hardware views in the window: the picture, what the mouse does to it, and its knobs.
#pragma once

#include "app/ui/app.h"

namespace gridlens::ui {

/// In place of the stage. Gives why it cannot be shown; empty if it can.
std::string draw_hardware_view(App& app, scene::State& state, Side& side, Rect area, const std::string& heading);

/// Those of the main side's view; none for the mapping.
std::vector<views::ViewControl> knobs_of(const App& app);
/// It needs value_control_height().
void draw_knob(App& app, const views::ViewControl& knob, Rect area);

/// The frame, with the line that the hardware view is about marked.
run::Frame code_frame(const App& app);

/// The user asks the speed view to run the open scene's code natively, and to time it.
void allow_timing(App& app);
/// The key for that. Throws BadInput unless the view offers it.
void measure_speed(App& app);

/// `by` subjects on, and round.
void next_subject(App& app, int by);
void subject_dialog_body(App& app);

}  // namespace gridlens::ui
