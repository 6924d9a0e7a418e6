// Keystrokes, in the order typed, each going to a shortcut or to the field that has the keyboard by then.
//
// Dear ImGui does not get them directly. It keeps only the modifiers of a whole frame, so it would take a quick
// Ctrl+S for S; and on a slow frame it would drop what is typed before a dialog has appeared.
#pragma once

#include "app/ui/app.h"

namespace gridlens::ui {

/// For GLFW's callbacks.
void take_key(App& app, int code, int scancode, int action, int modifiers);
void take_character(App& app, char32_t character);

/// Call it at the start of every frame.
void handle_keys(App& app);

}  // namespace gridlens::ui
