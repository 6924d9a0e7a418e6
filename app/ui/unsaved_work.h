// Work that is in no file yet: its recovery copy, and the question that is asked before it would be lost.
#pragma once

#include "app/ui/app.h"

namespace gridlens::ui {

/// Call it after each checkpoint.
void keep_unsaved_work(App& app);

/// Everything that closes or replaces the work goes through this. `action` follows at once if the work is saved or has
/// a recovery copy, and otherwise only if the user agrees to lose it.
void leave_work(App& app, const std::function<void(App&)>& action);
void unsaved_dialog_body(App& app);
/// Call it when other work has been opened.
void begin_work(App& app);
/// Call it when the window closes. The recovery copy stays only if it has unsaved code, setup or pins.
void close_work(App& app);

void quit(App& app);
void undo(App& app);
void redo(App& app);

/// The newest work that was left unsaved; there must be some.
scene::Scene abandoned_scene(const App& app);
void restore_abandoned(App& app);
void discard_abandoned(App& app);

}  // namespace gridlens::ui
