#include "app/ui/unsaved_work.h"

#include <fmt/format.h>

#include "app/ui/dialogs.h"
#include "app/ui/files.h"
#include "app/ui/player.h"
#include "gpu/platform/files.h"

namespace gridlens::ui {
namespace {

void write_recovery_copy(App& app) {
    app.kept_revision = app.document.revision();
    app.kept_at = ImGui::GetTime();
    app.keep_error.clear();
    // Undo can lead to another scene, and that must not take this one's file.
    if (app.kept_class != 0 && app.kept_class != app.document.identity()) app.recovery.release();
    app.kept_class = app.document.has_unsaved_class() ? app.document.identity() : 0;
    if (!app.document.modified()) return app.recovery.discard();
    try {
        const document::UnsavedWork work = app.document.unsaved_work();
        app.recovery.keep(work.scene_text, work.origin);
    } catch (const Error& error) {
        if (app.document.has_unsaved_class()) app.keep_error = error.what();
    }
}

void let_go_of_copy(App& app) {
    app.document.has_unsaved_class() ? app.recovery.release() : app.recovery.discard();
    app.kept_class = 0;
}

void when_work_is_kept(App& app, const std::function<void(App&)>& action) {
    app.document.checkpoint();
    write_recovery_copy(app);  // even if it was written before: something may have deleted it
    if (app.keep_error.empty()) return action(app);
    app.after_asking = action;
    app.notice = {};
    app.open_dialog(Dialog::Unsaved);
}

}  // namespace

void keep_unsaved_work(App& app) {
    if (app.kept_revision == app.document.revision()) return;
    write_recovery_copy(app);
    if (!app.keep_error.empty()) app.tell("Unsaved work would not survive a crash: " + app.keep_error, true);
}

void leave_work(App& app, const std::function<void(App&)>& action) {
    when_work_is_kept(app, [action](App& a) {
        let_go_of_copy(a);
        action(a);
    });
}

void unsaved_dialog_body(App& app) {
    heading(app, "This work is not saved");
    wrapped(app, fmt::format("If you go on, your changes to “{}” will be lost.", app.scene().title),
            app.style().theme.ink);
    hint(app, "Gridlens could not keep a recovery copy of them: " + app.keep_error);
    start_here(app);
    if (ImGui::Button("Save as…")) submit(app, [&] { ask_save_as(app); });
    ImGui::SameLine();
    if (ImGui::Button("Go on without saving")) submit(app, [&] { app.after_asking(app); });
    ImGui::SameLine();
    if (ImGui::Button("Cancel (Esc)")) app.dialog.kind = Dialog::None;
}

void begin_work(App& app) {
    stop_playing(app);
    app.main.pointed.reset();
    app.abandoned = app.recovery.abandoned();
}

void close_work(App& app) {
    app.document.checkpoint();
    keep_unsaved_work(app);
    let_go_of_copy(app);
}

void quit(App& app) {
    when_work_is_kept(app, [](App& a) { a.wants_quit = true; });
}

void undo(App& app) {
    const auto step = [](App& a) { a.document.undo(); };
    app.document.checkpoint();
    app.document.undo_leaves_work() ? when_work_is_kept(app, step) : step(app);
}

void redo(App& app) {
    const auto step = [](App& a) { a.document.redo(); };
    app.document.checkpoint();
    app.document.redo_leaves_work() ? when_work_is_kept(app, step) : step(app);
}

scene::Scene abandoned_scene(const App& app) { return scene::parse_scene(read_file(app.abandoned.at(0)), "Untitled"); }

void restore_abandoned(App& app) {
    if (app.abandoned.empty()) return;
    const std::filesystem::path file = app.abandoned.front();
    leave_work(app, [file, work = document::Recovery::read(file)](App& a) {
        a.document.restore(work);
        write_recovery_copy(a);
        if (a.keep_error.empty()) document::Recovery::remove(file);
        begin_work(a);
        welcome_code(a);
    });
}

void discard_abandoned(App& app) {
    if (!app.abandoned.empty()) document::Recovery::remove(app.abandoned.front());
    app.abandoned = app.recovery.abandoned();
}

}  // namespace gridlens::ui
