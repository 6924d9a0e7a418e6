// What keys do to the code. The text is the document's: each edit goes there at once, and undo is the document's.
#pragma once

#include "app/document/document.h"
#include "app/editor/text_buffer.h"
#include "app/ui/widgets/keyboard.h"
#include "app/ui/work/display.h"

namespace gridlens::ui {

class CodeEditor {
public:
    /// `edited` is called after each edit.
    CodeEditor(document::Document& document, Display& display, Action edited)
        : document_(document), display_(display), edited_(std::move(edited)) {}

    /// Takes over the document's code where something else has changed that.
    void sync();
    bool synced() const { return scene_ == document_.scene(); }

    bool has_keyboard() const { return open && focused && !display_.presenting; }
    /// Opens the editor with the keyboard in it, or closes the editor.
    void show(bool shown) { open = focused = shown; }
    /// Opens the editor and gives it the keyboard; closes the editor if it has the keyboard already.
    void toggle();
    /// Lines are numbered from 1. With 0, the caret stays where it is.
    void go_to_line(u32 line);
    /// False for a key that is not the editor's.
    bool take_key(const Keystroke& stroke);
    /// Moves the caret as a click does. The next edit starts an undo step of its own.
    void place_caret(std::size_t at, bool extend);

    /// Whether an edit was made a moment ago, so that compiling it would be wasted.
    bool typing() const { return seconds_to_pause() > 0; }
    double seconds_to_pause() const { return quiet_at_ - ImGui::GetTime(); }

    bool open = false, focused = false;
    editor::TextBuffer buffer;
    bool reveal_caret = false;            ///< asks the view to scroll to the caret
    std::optional<std::size_t> top_line;  ///< asks the view to scroll this line, from 0, to its top
    int page_lines = 20;                  ///< how far PgUp and PgDn go

private:
    void commit(editor::EditGroups::Kind kind);
    bool move_caret(int chord);

    document::Document& document_;
    Display& display_;
    Action edited_;
    std::shared_ptr<const scene::Scene> scene_;  ///< whose code the buffer has
    u64 identity_ = 0;
    editor::EditGroups groups_;
    u64 group_revision_ = 0;  ///< the document's, after the last edit
    double quiet_at_ = 0;     ///< when typing counts as having paused
};

}  // namespace gridlens::ui
