// The way in to the window.
#pragma once

#include "app/document/document.h"
#include "app/native/launch_options.h"

namespace gridlens::ui {

class App;
class Desktop;

/// Returns when the window is closed. Throws an Error, before the window opens, for a bad scene or no display.
void open_window(const native::LaunchOptions& options);

/// Shows the window for as long as `body` runs, for a caller that draws the frames itself. `options.scene` is not
/// looked at. Once Desktop::was_reset(), `body` should return: it is then called again, with the same work in a new
/// window. Throws Unsupported if that keeps happening.
void with_window(native::LaunchOptions options, document::Document opened,
                 const std::function<void(App&, Desktop&)>& body);

/// Opens a hidden window, to see what a window would be drawn with.
native::Graphics probe_graphics();

}  // namespace gridlens::ui
