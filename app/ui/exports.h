// Figures from the window: to a file, to the clipboard, or as a screenshot. Each follows `app.export_choice`, and then
// says what it carries. Failures throw, for the caller to show.
#pragma once

#include "app/ui/app.h"

namespace gridlens::ui {

/// Steps are drawn in the background.
void start_export(App& app, const std::filesystem::path& path);
void copy_figure(App& app);
void save_screenshot(App& app, const render::Surface& surface);

}  // namespace gridlens::ui
