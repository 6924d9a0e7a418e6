// Opening, saving and exporting, as the user asks for them. Failures throw, for the caller to show.
#pragma once

#include "app/ui/app.h"
#include "app/ui/unsaved_work.h"

namespace gridlens::ui {

/// "STEM-1.EXTENSION", or the first higher number that is free, in the work's folder.
std::filesystem::path unused_file(const App& app, std::string_view stem, std::string_view extension);

/// The file that Save may write for a scene that was opened by this name; empty if there is none.

/// The scene of a file or a lesson. That of a .cu file is bare, and gets its proposal in the background.

/// `saved` is false for work that is in no file of the user's. `then` follows once the scene is open, which may be
/// after the user has been asked about the work that it replaces.
void replace_scene(App& app, scene::Scene scene, std::filesystem::path path, bool saved,
                   const std::function<void(App&)>& then);

/// A file or a lesson. Unsaved code and pins of the scene that was open are kept for recovery.
void open(App& app, const std::string& name);
void ask_open(App& app);
void new_kernel(App& app);
/// The clipboard's text, as new work.
void paste_kernel(App& app);
/// Call it when code has been opened that has no scene.
void welcome_code(App& app);

/// Asks for a name where the scene has no file.
void save(App& app);
void ask_save_as(App& app);
void save_as(App& app, const std::filesystem::path& path);

void ask_export(App& app);
void ask_export_pins(App& app);

}  // namespace gridlens::ui
