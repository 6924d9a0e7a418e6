// The way in to the window.
#pragma once

#include "app/native/launch_options.h"

namespace gridlens::ui {

/// Returns when the window is closed. Throws an Error, before it opens, for a bad scene or no display.
void open_window(const native::LaunchOptions& options);

/// Opens a hidden window, to see what it would be drawn with.
native::Graphics probe_graphics();

}  // namespace gridlens::ui
