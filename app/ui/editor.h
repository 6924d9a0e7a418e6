// The code editor. Its text is the document's code: each edit goes there at once, and undo is the document's.
#pragma once

#include "app/editor/diagnostics.h"
#include "app/editor/proposer.h"
#include "app/editor/text_buffer.h"
#include "app/picture/geometry.h"
#include "gpu/platform/file_watcher.h"

namespace gridlens::ui {

struct App;
struct Keystroke;

struct Editor {
    explicit Editor(const std::function<void()>& wake) : proposer(wake), watcher(wake) {}

    bool open = false, focused = false;
    float width_share = 0.39F;          ///< of the window's width
    std::optional<float> height_share;  ///< of its column's height; none until that is dragged

    editor::TextBuffer buffer;
    std::shared_ptr<const scene::Scene> scene;  ///< whose code that is
    u64 identity = 0;
    editor::EditGroups groups;
    u64 group_revision = 0;  ///< the document's, after the last edit
    double quiet_at = 0;     ///< when typing counts as having paused
    bool reveal = false;     ///< scroll to the caret
    u32 followed_line = 0;   ///< the stepped line that was last scrolled to
    int page_lines = 20;

    std::string problem;  ///< why there is no picture of the code, in full
    std::shared_ptr<const scene::Scene> diagnosed;
    std::vector<editor::Diagnostic> errors;  ///< nvcc's, by the lines of that scene's code

    editor::Proposer proposer;
    FileWatcher watcher;
    std::pair<std::shared_ptr<const scene::Scene>, u64> watched;  ///< the scene and revision whose files it has
    bool conflict = false;  ///< another program has changed a file that has unsaved work here
};

/// Whether keys go to the editor.
bool editing(const App& app);
/// Whether an edit was made a moment ago, so that compiling it would be wasted.
bool typing(const App& app);
/// Opens it and gives it the keyboard; closes it if it has the keyboard already.
void toggle_editor(App& app);
/// False for a key that is not the editor's.
bool edit_with_key(App& app, const Keystroke& stroke);
/// Takes over the document's code where something else has changed that.
void sync_editor(App& app);
/// The errors' lines in the text as it is now, in their order; 0 for those that have none.
std::vector<u32> error_lines(const Editor& editor);
/// Numbered from 1.
void go_to_line(App& app, u32 line);
void go_to_next_error(App& app);

/// Call these every frame: the first before the pictures follow the document, and the second after.
void follow_files(App& app);
void follow_code(App& app);
/// Ends a conflict.
void load_outside_change(App& app);
void overrule_outside_change(App& app);

/// The text with its gutter, and the mouse in it.
void draw_editor_text(App& app, picture::Rect area);
/// nvcc's errors; and what a proposal has assumed or set aside. They take their room from the top of `area`.
void draw_errors(App& app, picture::Rect& area);
void draw_remarks(App& app, picture::Rect& area);

}  // namespace gridlens::ui
