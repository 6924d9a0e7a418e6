// What the desktop gives: the window, the hidden context in which the GPU engine maps GL buffers, and the clipboard.
#pragma once

#include <GLFW/glfw3.h>

#include <array>
#include <optional>
#include <string_view>

#include "app/render/field_painter.h"

namespace gridlens::ui {

class Desktop {
public:
    /// The window starts hidden, with its context current. A size of 0 suits the screen.
    /// Throws Unsupported where there is no display, or no OpenGL 3.3.
    Desktop(u32 width, u32 height);
    Desktop(const Desktop&) = delete;
    Desktop& operator=(const Desktop&) = delete;
    ~Desktop() { glfwTerminate(); }

    GLFWwindow* window() const { return window_; }
    /// A context that shares the window's GL objects. Null if the driver would not make one.
    GLFWwindow* shared_context() const { return shared_; }

    render::Surface surface() const;
    /// The monitor's own scale, less what the framebuffer's density already gives.
    float content_scale() const;
    /// Full screen is on the monitor that has the middle of the window.
    void set_full_screen(bool on);

    /// Whether a reset of the graphics driver has ended the window's context. Nothing more can be drawn in it.
    bool was_reset();

private:
    GLFWwindow* window_ = nullptr;
    GLFWwindow* shared_ = nullptr;
    std::optional<std::array<int, 4>> windowed_;  ///< the window's place and size, while it is full screen
    bool was_reset_ = false;
};

/// False under WSL, which passes no picture on to Windows, where the slides are.
bool clipboard_takes_pictures();

/// GLFW's clipboard takes text only, so this uses xclip for a window on X11 or Xwayland, and wl-copy for a window on
/// Wayland itself. Throws Unsupported where that program is missing or fails.
void copy_png(std::string_view png);

}  // namespace gridlens::ui
