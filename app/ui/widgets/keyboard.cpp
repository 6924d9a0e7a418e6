#include "app/ui/widgets/keyboard.h"

#include <imgui.h>

// The GLFW back end exports this for programs that feed it keys, though its header does not declare it.
ImGuiKey ImGui_ImplGlfw_KeyToImGuiKey(int keycode, int scancode);

namespace gridlens::ui {

void Keyboard::take_key(int code, int scancode, int action, int modifiers) {
    if (action == GLFW_RELEASE || code < 0 || code >= GLFW_KEY_LEFT_SHIFT) return;
    // GLFW names keys by their place on a US keyboard. A Latin letter goes by what is printed on it.
    const char* name = code < GLFW_KEY_ESCAPE ? glfwGetKeyName(code, scancode) : nullptr;
    const int printed = name != nullptr ? static_cast<unsigned char>(name[0]) : 0;
    if (code >= GLFW_KEY_A && code <= GLFW_KEY_Z && printed > 0 && printed < 'a') code = printed;
    if (printed >= 'a' && printed <= 'z') code = GLFW_KEY_A + (printed - 'a');
    queue_.push_back({code | ((modifiers << modifier_shift) & modifier_keys), 0, action == GLFW_REPEAT});
}

void Keyboard::take_character(char32_t character) {
    // A character comes straight after the key that made it, unless an input method made it.
    const bool has_key = !queue_.empty() && queue_.back().character == 0;
    const int code = has_key ? queue_.back().chord & ~modifier_keys : GLFW_KEY_ESCAPE;
    if (code >= GLFW_KEY_ESCAPE && (code < GLFW_KEY_KP_0 || code == GLFW_KEY_KP_ENTER)) queue_.emplace_back();
    queue_.back().character = character;
}

void Keyboard::drop_repeats() {
    while (queue_.size() > 1 && queue_.back().repeated) queue_.pop_back();
}

bool Keyboard::dispatch(const std::function<bool(const Keystroke&)>& handle) {
    bool waiting = wait_ > 0;
    if (waiting) --wait_;
    while (!waiting && !queue_.empty()) {
        const Keystroke stroke = queue_.front();
        queue_.pop_front();
        waiting = handle(stroke) || wait_ > 0;
    }
    return waiting;
}

void Keyboard::forward(const Keystroke& stroke) {
    ImGuiIO& io = ImGui::GetIO();
    if (stroke.character != 0) io.AddInputCharacter(stroke.character);
    if (stroke.chord == 0 || (stroke.character != 0 && io.WantTextInput)) return;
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
    wait_ = 1;
    if (code == GLFW_KEY_ENTER || code == GLFW_KEY_KP_ENTER || code == GLFW_KEY_ESCAPE || code == GLFW_KEY_TAB)
        wait_for_focus();  // these keys may leave a field
}

}  // namespace gridlens::ui
