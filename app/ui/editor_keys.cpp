// What keys do in the editor, and how its edits reach the document.
#include "app/ui/keys.h"
#include "gpu/base/encoding.h"

namespace gridlens::ui {
namespace {

using editor::Motion;
using EditKind = editor::EditGroups::Kind;

constexpr double typing_pause = 0.35;

void commit_edit(App& app, EditKind kind) {
    Editor& editor = app.editor;
    if (editor.buffer.text() == app.scene().code) return;
    const bool joins = editor.groups.joins(kind, ImGui::GetTime()) && editor.group_revision == app.document.revision();
    app.document.edit(scene::with_code(app.scene(), editor.buffer.text()), joins);
    editor.group_revision = app.document.revision();
    editor.quiet_at = ImGui::GetTime() + typing_pause;
    app.player.playing = false;
    app.main.live.stop_moving();
}

bool move_caret(Editor& editor, int chord) {
    const bool far = (chord & ctrl) != 0;
    const auto move = [&](Motion motion, int by) {
        editor.buffer.move(motion, by, (chord & shift) != 0);
        editor.groups.end();
        return true;
    };
    switch (chord & ~(ctrl | shift)) {
        case GLFW_KEY_LEFT: return move(far ? Motion::Word : Motion::Character, -1);
        case GLFW_KEY_RIGHT: return move(far ? Motion::Word : Motion::Character, 1);
        case GLFW_KEY_UP: return move(Motion::Line, -1);
        case GLFW_KEY_DOWN: return move(Motion::Line, 1);
        case GLFW_KEY_PAGE_UP: return move(Motion::Line, -editor.page_lines);
        case GLFW_KEY_PAGE_DOWN: return move(Motion::Line, editor.page_lines);
        case GLFW_KEY_HOME: return move(far ? Motion::All : Motion::LineEdge, -1);
        case GLFW_KEY_END: return move(far ? Motion::All : Motion::LineEdge, 1);
        default: return false;
    }
}

/// With nothing selected, the caret's line.
void copy_text(editor::TextBuffer& buffer, bool cut) {
    editor::TextBuffer taken = buffer;
    if (taken.selected().empty()) taken.select_line(taken.line_of(taken.caret()));
    ImGui::SetClipboardText(taken.selected().c_str());
    if (!cut) return;
    taken.insert({});
    buffer = std::move(taken);
}

/// None for a key that is not for changing or copying text.
std::optional<EditKind> change_text(editor::TextBuffer& buffer, int chord) {
    const bool selects = buffer.selection_start() != buffer.selection_end();
    const auto erase = [&](Motion motion, int by) {
        buffer.erase(motion, by);
        return selects ? EditKind::Other : EditKind::Deletion;
    };
    switch (chord) {
        case shift | GLFW_KEY_BACKSPACE:
        case GLFW_KEY_BACKSPACE: return erase(Motion::Character, -1);
        case GLFW_KEY_DELETE: return erase(Motion::Character, 1);
        case ctrl | GLFW_KEY_BACKSPACE: return erase(Motion::Word, -1);
        case ctrl | GLFW_KEY_DELETE: return erase(Motion::Word, 1);
        case shift | GLFW_KEY_ENTER:
        case GLFW_KEY_KP_ENTER:
        case GLFW_KEY_ENTER: buffer.break_line(); return EditKind::Blank;
        case GLFW_KEY_TAB: buffer.indent(1); break;
        case shift | GLFW_KEY_TAB: buffer.indent(-1); break;
        case ctrl | GLFW_KEY_INSERT:
        case ctrl | GLFW_KEY_C: copy_text(buffer, false); break;
        case shift | GLFW_KEY_DELETE:
        case ctrl | GLFW_KEY_X: copy_text(buffer, true); break;
        case shift | GLFW_KEY_INSERT:
        case ctrl | GLFW_KEY_V:
            if (const char* text = ImGui::GetClipboardText()) buffer.insert(utf8_text(text));
            break;
        case ctrl | GLFW_KEY_A:
            buffer.place(0);
            buffer.move(Motion::All, 1, true);
            break;
        default: return std::nullopt;
    }
    return EditKind::Other;
}

}  // namespace

bool editing(const App& app) { return app.editor.open && app.editor.focused && !app.presenting; }

bool typing(const App& app) { return ImGui::GetTime() < app.editor.quiet_at; }

void toggle_editor(App& app) {
    app.editor.open = app.editor.focused = !editing(app);
    app.presenting = false;
}

bool edit_with_key(App& app, const Keystroke& stroke) {
    sync_editor(app);
    Editor& editor = app.editor;
    if (stroke.character != 0) {
        if (editor.buffer.selection_start() != editor.buffer.selection_end()) editor.groups.end();
        editor.buffer.type(encode_utf8(stroke.character));
        commit_edit(app, stroke.character == ' ' ? EditKind::Blank : EditKind::Word);
    } else if (const auto kind = change_text(editor.buffer, stroke.chord)) {
        commit_edit(app, *kind);
    } else if (stroke.chord == GLFW_KEY_ESCAPE) {
        editor.focused = false;
    } else if (!move_caret(editor, stroke.chord)) {
        // A key that typed nothing, such as an accent that waits for its letter, is no shortcut either.
        const int code = stroke.chord & ~(ctrl | shift | alt);
        return (stroke.chord & ctrl) == 0 && (code < GLFW_KEY_F1 || code > GLFW_KEY_F25);
    }
    editor.reveal = true;
    return true;
}

void sync_editor(App& app) {
    Editor& editor = app.editor;
    if (std::exchange(editor.scene, app.document.scene()) == app.document.scene()) return;
    if (std::exchange(editor.identity, app.document.identity()) != app.document.identity()) {
        editor.buffer = editor::TextBuffer(app.scene().code);
        editor.quiet_at = 0;
        editor.reveal = true;
    } else if (editor.buffer.text() != app.scene().code) {
        editor.buffer.assign(app.scene().code);
        editor.reveal = true;
    }
}

std::vector<u32> error_lines(const Editor& editor) {
    std::vector<u32> lines;
    if (editor.errors.empty()) return lines;
    const editor::LineMap map(editor.diagnosed->code, editor.buffer.text());
    const auto last = static_cast<u32>(editor.buffer.line_count());
    for (const editor::Diagnostic& error : editor.errors) lines.push_back(std::min(map.now(error.source_line), last));
    return lines;
}

void go_to_line(App& app, u32 line) {
    Editor& editor = app.editor;
    editor.open = editor.focused = editor.reveal = true;
    app.presenting = false;
    if (line == 0) return;
    editor.groups.end();
    editor.buffer.place(editor.buffer.line_start(std::min<std::size_t>(line, editor.buffer.line_count()) - 1));
    editor.buffer.move(Motion::LineEdge, -1);
    app.wake_in(0);
}

void go_to_next_error(App& app) {
    std::vector<u32> lines = error_lines(app.editor);
    std::erase(lines, 0);
    if (lines.empty()) return app.tell("No line of the code has a compile error.");
    std::ranges::sort(lines);
    const auto next = std::ranges::upper_bound(lines, app.editor.buffer.line_of(app.editor.buffer.caret()) + 1);
    go_to_line(app, next == lines.end() ? lines.front() : *next);
}

}  // namespace gridlens::ui
