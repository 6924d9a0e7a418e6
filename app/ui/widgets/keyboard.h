// Keystrokes, queued in the order typed, so that each goes to whatever has the keyboard by its turn.
//
// Dear ImGui does not get them directly. Dear ImGui keeps only the modifiers of a whole frame, so it would take a quick
// Ctrl+S for S; and on a slow frame it would drop what is typed before a dialog has appeared.
#pragma once

#include <GLFW/glfw3.h>

#include <deque>
#include <functional>

namespace gridlens::ui {

/// A chord is a GLFW key with these bits.
constexpr int modifier_shift = 16;
constexpr int ctrl = GLFW_MOD_CONTROL << modifier_shift, shift = GLFW_MOD_SHIFT << modifier_shift,
              alt = GLFW_MOD_ALT << modifier_shift, modifier_keys = ctrl | shift | alt;

/// A key with its modifiers, and the character that it types.
struct Keystroke {
    int chord = 0;
    char32_t character = 0;
    bool repeated = false;
};

class Keyboard {
public:
    // For GLFW's callbacks.
    void take_key(int code, int scancode, int action, int modifiers);
    void take_character(char32_t character);
    void push(const Keystroke& stroke) { queue_.push_back(stroke); }

    /// Keeps a held key from queueing up more than the window can show.
    void drop_repeats();
    /// Hands strokes to `handle` until that returns true, to end the frame's share, or makes the queue wait. Call it
    /// once a frame. True if another frame is needed.
    bool dispatch(const std::function<bool(const Keystroke&)>& handle);
    /// Gives the stroke to Dear ImGui, and holds the next back until Dear ImGui has acted on it.
    void forward(const Keystroke& stroke);
    /// Holds strokes back for the frames that Dear ImGui may take to move the keyboard to another field.
    void wait_for_focus() { wait_ = 4; }
    bool idle() const { return queue_.empty() && wait_ == 0; }

private:
    std::deque<Keystroke> queue_;
    int wait_ = 0;  ///< frames before the next stroke is handled
};

}  // namespace gridlens::ui
