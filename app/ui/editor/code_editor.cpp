#include "app/ui/editor/code_editor.h"

#include "app/scene/fragment.h"
#include "app/ui/widgets/redraw.h"
#include "gpu/base/utf8.h"

namespace gridlens::ui {
namespace {

using editor::Motion;
using EditKind = editor::EditGroups::Kind;

constexpr double typing_pause = 0.35;

/// Copies the selection or, with none, the caret's line.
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
            if (const char* text = ImGui::GetClipboardText()) buffer.insert(normalized_text(text));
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

void CodeEditor::commit(EditKind kind) {
    if (buffer.text() == document_.scene()->code) return;
    const bool joins = groups_.joins(kind, ImGui::GetTime()) && group_revision_ == document_.revision();
    document_.edit(scene::with_code(*document_.scene(), buffer.text()), joins);
    group_revision_ = document_.revision();
    quiet_at_ = ImGui::GetTime() + typing_pause;
    edited_();
}

bool CodeEditor::move_caret(int chord) {
    const bool far = (chord & ctrl) != 0;
    const auto move = [&](Motion motion, int by) {
        buffer.move(motion, by, (chord & shift) != 0);
        groups_.end();
        return true;
    };
    switch (chord & ~(ctrl | shift)) {
        case GLFW_KEY_LEFT: return move(far ? Motion::Word : Motion::Character, -1);
        case GLFW_KEY_RIGHT: return move(far ? Motion::Word : Motion::Character, 1);
        case GLFW_KEY_UP: return move(Motion::Line, -1);
        case GLFW_KEY_DOWN: return move(Motion::Line, 1);
        case GLFW_KEY_PAGE_UP: return move(Motion::Line, -page_lines);
        case GLFW_KEY_PAGE_DOWN: return move(Motion::Line, page_lines);
        case GLFW_KEY_HOME: return move(far ? Motion::All : Motion::LineEdge, -1);
        case GLFW_KEY_END: return move(far ? Motion::All : Motion::LineEdge, 1);
        default: return false;
    }
}

bool CodeEditor::take_key(const Keystroke& stroke) {
    sync();
    if (stroke.character != 0) {
        if (buffer.selection_start() != buffer.selection_end()) groups_.end();
        buffer.type(encode_utf8(stroke.character));
        commit(stroke.character == ' ' ? EditKind::Blank : EditKind::Word);
    } else if (const auto kind = change_text(buffer, stroke.chord)) {
        commit(*kind);
    } else if (stroke.chord == GLFW_KEY_ESCAPE) {
        focused = false;
    } else if (!move_caret(stroke.chord)) {
        // A key that typed nothing, such as an accent that waits for its letter, is no shortcut either.
        const int code = stroke.chord & ~modifier_keys;
        return (stroke.chord & ctrl) == 0 && (code < GLFW_KEY_F1 || code > GLFW_KEY_F25);
    }
    reveal_caret = true;
    return true;
}

void CodeEditor::sync() {
    if (std::exchange(scene_, document_.scene()) == document_.scene()) return;
    if (std::exchange(identity_, document_.identity()) != document_.identity()) {
        buffer = editor::TextBuffer(document_.scene()->code);
        quiet_at_ = 0;
        // The CUDA code of a Python file may start far down.
        std::size_t first = 0;
        while (first + 1 < buffer.line_count() && buffer.line(first) == scene::python_line) ++first;
        buffer.place(buffer.line_start(first), false);
        top_line = std::max<std::size_t>(first, 1) - 1;
    } else if (buffer.text() != document_.scene()->code) {
        buffer.assign(document_.scene()->code);
        reveal_caret = true;
    }
}

void CodeEditor::toggle() {
    show(!has_keyboard());
    display_.presenting = false;
}

void CodeEditor::place_caret(std::size_t at, bool extend) {
    focused = true;
    groups_.end();
    buffer.place(at, extend);
}

void CodeEditor::go_to_line(u32 line) {
    open = focused = reveal_caret = true;
    display_.presenting = false;
    if (line == 0) return;
    place_caret(buffer.line_start(std::min<std::size_t>(line, buffer.line_count()) - 1), false);
    buffer.move(Motion::LineEdge, -1);
    wake_window();
}

}  // namespace gridlens::ui
