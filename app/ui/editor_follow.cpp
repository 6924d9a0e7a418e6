// What follows from a change of the code, made here or in another program.
#include "app/guess/proposal.h"
#include "app/ui/files.h"
#include "app/ui/widgets.h"
#include "gpu/compile/includes.h"

namespace gridlens::ui {
namespace {

void take_outside_change(App& app) {
    using enum document::Document::Outside;
    const auto change = app.document.outside_change();
    // Once the user has been asked, the answer is theirs, even if they undo their edits first.
    app.editor.conflict = change == Conflicting || (change == Changed && app.editor.conflict);
    if (change != Changed || app.editor.conflict) return;
    app.document.reload();
    if (app.notice.is_error) app.notice = {};  // it may be about the file as it was saved before
}

void note_problem(App& app) {
    Editor& editor = app.editor;
    const bool bare = scene::awaits_proposal(app.scene());
    const std::string& problem = bare ? editor.proposer.error() : app.main.live.error();
    const auto& tried = bare ? editor.proposer.tried() : app.main.live.tried();
    if (problem == editor.problem && tried == editor.diagnosed) return;
    editor.problem = problem;
    editor.diagnosed = tried;
    editor.errors.clear();
    if (problem.empty() || !tried) return;
    editor.errors = editor::diagnostics_of(problem, tried->source_name, tried->code);
    if (bare) editor.open = true;  // the code is all that there is to see
}

}  // namespace

void follow_files(App& app) {
    Editor& editor = app.editor;
    const document::Document& document = app.document;
    if (const std::pair now(document.scene(), document.revision());
        !typing(app) && std::exchange(editor.watched, now) != now) {
        Paths files = compile::header_places(app.scene().code, app.scene().folder);
        files.insert({document.path(), document.code_path()});
        files.erase(std::filesystem::path());
        editor.watcher.watch(files);
        // Undo can lead back to work whose file has changed since; and saving under another name ends a conflict.
        if (app.followed != document.identity()) editor.conflict = false;
        if (editor.conflict || app.followed != document.identity()) attempt(app, take_outside_change);
    }
    Paths changed = editor.watcher.take_changes();
    if (changed.erase(document.path()) + changed.erase(document.code_path()) > 0) attempt(app, take_outside_change);
    if (!changed.empty()) app.document.refresh();
}

void follow_code(App& app) {
    Editor& editor = app.editor;
    const bool written = !app.scene().proposed && !scene::awaits_proposal(app.scene());
    if (editor.proposer.follow(app.document, app.main.live, typing(app))) {
        app.main.live.drop_error();
        app.beside.live.drop_error();
        if (written) app.tell("The kernel has changed, so its launch is now a proposed one. Ctrl+Z takes both back.");
        app.wake_in(0);
    }
    sync_editor(app);
    note_problem(app);
    if (typing(app)) app.wake_in(editor.quiet_at - ImGui::GetTime());
}

void load_outside_change(App& app) {
    if (!app.editor.conflict) return;
    leave_work(app, [](App& a) {
        a.document.reload();
        a.editor.conflict = false;
        a.tell("The file is loaded. Ctrl+Z brings your edits back.");
    });
}

void overrule_outside_change(App& app) {
    if (!app.editor.conflict) return;
    app.document.overrule();
    app.editor.conflict = false;
    app.tell("Save will replace the file. Ctrl+Z shows the other program's version.");
}

}  // namespace gridlens::ui
