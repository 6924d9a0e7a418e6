// The window without its loop, for what draws the frames itself.
#pragma once

#include "app/native/launch_options.h"
#include "app/ui/app.h"
#include "app/ui/desktop.h"

namespace gridlens::ui {

/// Shows the window for as long as `body` runs. `options.scene` is not looked at. Once Desktop::was_reset(), `body`
/// should return: it is then called again, with the same work in a new window. Throws Unsupported if that keeps
/// happening.
void with_window(const native::LaunchOptions& options, document::Document opened,
                 const std::function<void(App&, Desktop&)>& body);

/// Takes the input that has arrived, and draws one frame into the back buffer. Without `pixels`, all is done but the
/// painting, which on software GL is most of the work.
void draw_frame(App& app, const Desktop& desktop, bool pixels = true);

}  // namespace gridlens::ui
