// The window sleeps until there is input, unless something asks for another frame.
#pragma once

#include <GLFW/glfw3.h>
#include <imgui.h>

#include <algorithm>
#include <optional>

namespace gridlens::ui {

/// Asks for a frame at once. Any thread may call this function.
inline void wake_window() { glfwPostEmptyEvent(); }

/// When the next frame is due, on Dear ImGui's clock. Each frame starts with no request.
struct Redraw {
    std::optional<double> due;

    void in(double seconds) { due = std::min(due.value_or(1e300), ImGui::GetTime() + seconds); }
    void now() { in(0); }
};

}  // namespace gridlens::ui
