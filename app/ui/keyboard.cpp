#include "app/ui/keyboard.h"

#include "app/ui/keys.h"
#include "app/ui/widgets.h"

// The GLFW back end exports this for programs that feed it keys, though its header does not declare it.
ImGuiKey ImGui_ImplGlfw_KeyToImGuiKey(int keycode, int scancode);

namespace gridlens::ui {
namespace {

constexpr int modifier_keys = ctrl | shift | alt;

/// Gives how many frames Dear ImGui needs to act on it.
int forward(const Keystroke& stroke) {
    ImGuiIO& io = ImGui::GetIO();
    if (stroke.character != 0) io.AddInputCharacter(stroke.character);
    if (stroke.chord == 0 || (stroke.character != 0 && io.WantTextInput)) return 0;
    const int code = stroke.chord & ~modifier_keys;
    const ImGuiKey key = ImGui_ImplGlfw_KeyToImGuiKey(code, 0);
    const auto hold_modifiers = [&io](int chord) {
        io.AddKeyEvent(ImGuiMod_Ctrl, (chord & ctrl) != 0);
        io.AddKeyEvent(ImGuiMod_Shift, (chord & shift) != 0);
    };
    hold_modifiers(stroke.chord);
    io.AddKeyEvent(key, true);
    io.AddKeyEvent(key, false);
    hold_modifiers(0);
    const bool may_leave_field =
        code == GLFW_KEY_ENTER || code == GLFW_KEY_KP_ENTER || code == GLFW_KEY_ESCAPE || code == GLFW_KEY_TAB;
    return may_leave_field ? focus_frames : 1;
}

bool matches(const Trigger& trigger, const Keystroke& stroke) {
    return trigger.character != 0 ? stroke.character == static_cast<char32_t>(trigger.character)
                                  : stroke.chord == trigger.chord;
}

bool run_shortcut(App& app, const Keystroke& stroke) {
    // Punctuation comes first: on some layouts it is on a key that would otherwise be a digit.
    for (const bool by_character : {true, false}) {
        for (const KeyGroup& group : key_groups()) {
            for (const Binding& binding : group.bindings) {
                for (const Trigger& trigger : binding.triggers) {
                    if ((trigger.character != 0) != by_character || !matches(trigger, stroke)) continue;
                    if (stroke.repeated && !binding.repeats && !by_character) return false;
                    attempt(app, [&](App&) { binding.action(app, trigger.argument); });
                    return true;
                }
            }
        }
    }
    return false;
}

}  // namespace

void take_key(App& app, int code, int scancode, int action, int modifiers) {
    if (action == GLFW_RELEASE || code < 0 || code >= GLFW_KEY_LEFT_SHIFT) return;
    // GLFW names keys by their place on a US keyboard. A Latin letter goes by what is printed on it.
    const char* name = code < GLFW_KEY_ESCAPE ? glfwGetKeyName(code, scancode) : nullptr;
    const int printed = name != nullptr ? static_cast<unsigned char>(name[0]) : 0;
    if (code >= GLFW_KEY_A && code <= GLFW_KEY_Z && printed > 0 && printed < 'a') code = printed;
    if (printed >= 'a' && printed <= 'z') code = GLFW_KEY_A + (printed - 'a');
    app.keystrokes.push_back({code | ((modifiers << modifier_shift) & modifier_keys), 0, action == GLFW_REPEAT});
}

void take_character(App& app, char32_t character) {
    // A character comes straight after the key that made it, unless an input method made it.
    const bool has_key = !app.keystrokes.empty() && app.keystrokes.back().character == 0;
    const int code = has_key ? app.keystrokes.back().chord & ~modifier_keys : GLFW_KEY_ESCAPE;
    if (code >= GLFW_KEY_ESCAPE && (code < GLFW_KEY_KP_0 || code == GLFW_KEY_KP_ENTER)) app.keystrokes.emplace_back();
    app.keystrokes.back().character = character;
}

void handle_keys(App& app) {
    // A held key must not queue up more than the window can show.
    while (!editing(app) && app.keystrokes.size() > 1 && app.keystrokes.back().repeated) app.keystrokes.pop_back();
    app.entries.tab = 0;
    bool waiting = app.key_wait > 0;
    if (waiting) --app.key_wait;
    while (!waiting && !app.keystrokes.empty()) {
        const Keystroke stroke = app.keystrokes.front();
        app.keystrokes.pop_front();
        if (app.dialog.kind == Dialog::None && editing(app)) {
            waiting = !edit_with_key(app, stroke) && run_shortcut(app, stroke);
        } else if (app.dialog.kind == Dialog::None && (stroke.chord & ~shift) == GLFW_KEY_TAB) {
            app.entries.tab = stroke.chord == GLFW_KEY_TAB ? 1 : -1;
            app.key_wait = focus_frames;
        } else if (app.dialog.kind != Dialog::None || app.entries.active >= 0) {
            app.key_wait = forward(stroke);
        } else {
            waiting = run_shortcut(app, stroke);  // one a frame, so that each sees what the one before it did
        }
        waiting |= app.key_wait > 0;
        // A mouse that was left over the picture must not stand in for the selection.
        app.pointer_live = false;
        app.main.pointed.reset();
    }
    if (waiting) app.wake_in(0);
}

}  // namespace gridlens::ui
