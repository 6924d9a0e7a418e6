#include "app/ui/widgets/desktop.h"

#include <fmt/format.h>

#include <span>
#include <thread>

#include "app/cairo/painter.h"
#include "app/render/screen.h"
#include "gpu/base/error.h"
#include "gpu/platform/files.h"
#include "gpu/platform/process.h"

namespace gridlens::ui {
namespace {

[[noreturn]] void fail(std::string_view what) {
    const char* reason = nullptr;
    glfwGetError(&reason);
    const std::string message = fmt::format(
        "{} ({}). These commands work without a window: inspect, figure, capture, sweep, check, occupancy, "
        "lessons and doctor.",
        what, reason != nullptr ? reason : "no reason given");
    glfwTerminate();
    throw Unsupported(message);
}

std::pair<int, int> usual_size() {
    GLFWmonitor* monitor = glfwGetPrimaryMonitor();
    if (monitor == nullptr) return {1280, 720};
    int width = 0, height = 0;
    float scale = 1;
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &width, &height);
    if (glfwGetPlatform() != GLFW_PLATFORM_WAYLAND) glfwGetMonitorContentScale(monitor, &scale, nullptr);
    return {std::min(width, static_cast<int>(1600 * scale)), std::min(height, static_cast<int>(900 * scale))};
}

GLFWmonitor* monitor_at(int x, int y) {
    int count = 0;
    GLFWmonitor** monitors = glfwGetMonitors(&count);
    for (GLFWmonitor* monitor : std::span(monitors, count)) {
        int left = 0, top = 0;
        glfwGetMonitorPos(monitor, &left, &top);
        const GLFWvidmode* mode = glfwGetVideoMode(monitor);
        if (mode != nullptr && x >= left && x < left + mode->width && y >= top && y < top + mode->height)
            return monitor;
    }
    return glfwGetPrimaryMonitor();
}

void set_icon(GLFWwindow* window) {
    if (glfwGetPlatform() == GLFW_PLATFORM_WAYLAND) return;  // Wayland takes the desktop entry's icon
    cairo::Icon icon = cairo::icon();
    const GLFWimage image = {icon.width, icon.height, icon.rgba.data()};
    glfwSetWindowIcon(window, 1, &image);
}

}  // namespace

Desktop::Desktop(u32 width, u32 height) {
    // X11 comes first, even through Xwayland: on many Wayland desktops the window would have no title bar.
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
    if (glfwInit() == GLFW_FALSE) {
        glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_WAYLAND);
        if (environment("WAYLAND_DISPLAY").empty() || glfwInit() == GLFW_FALSE)
            fail("there is no display to open a window on");
    }
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);  // a lecturer's notes may be on the other screen
    // By this name the desktop finds the window's entry in its menu.
    for (const int hint : {GLFW_X11_CLASS_NAME, GLFW_X11_INSTANCE_NAME, GLFW_WAYLAND_APP_ID})
        glfwWindowHintString(hint, "gridlens");
    const auto size =
        width != 0 ? std::pair(static_cast<int>(std::min(width, 16384U)), static_cast<int>(std::min(height, 16384U)))
                   : usual_size();
    // OpenGL 3.3 is enough, but some drivers give compute shaders only to those who ask for 4.3.
    for (const int major : {4, 3}) {
        for (const int robustness : {GLFW_LOSE_CONTEXT_ON_RESET, GLFW_NO_ROBUSTNESS}) {
            if (window_ != nullptr) break;
            glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, major);
            glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS, robustness);
            window_ = glfwCreateWindow(size.first, size.second, "Gridlens", nullptr, nullptr);
        }
    }
    if (window_ == nullptr) fail("the window needs OpenGL 3.3, which this display's driver does not offer");
    set_icon(window_);
    shared_ = glfwCreateWindow(1, 1, "Gridlens worker", nullptr, window_);
    glfwSetWindowSizeLimits(window_, 640, 400, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwMakeContextCurrent(window_);
    render::load_gl([](const char* name) { return reinterpret_cast<void*>(glfwGetProcAddress(name)); });
    glfwSwapInterval(1);
}

render::Surface Desktop::surface() const {
    render::Surface surface;
    int width = 0;
    glfwGetFramebufferSize(window_, &surface.width, &surface.height);
    glfwGetWindowSize(window_, &width, nullptr);
    if (width > 0 && surface.width > 0) surface.density = static_cast<float>(surface.width) / static_cast<float>(width);
    return surface;
}

float Desktop::content_scale() const {
    float scale = 1;
    glfwGetWindowContentScale(window_, &scale, nullptr);
    return std::max(scale / surface().density, 1.0F);
}

void Desktop::set_full_screen(bool on) {
    if (on == windowed_.has_value()) return;
    if (!on) {
        const auto [x, y, width, height] = *std::exchange(windowed_, std::nullopt);
        return glfwSetWindowMonitor(window_, nullptr, x, y, width, height, GLFW_DONT_CARE);
    }
    auto& [x, y, width, height] = windowed_.emplace();
    glfwGetWindowPos(window_, &x, &y);
    glfwGetWindowSize(window_, &width, &height);
    GLFWmonitor* monitor = monitor_at(x + width / 2, y + height / 2);
    const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
    if (mode != nullptr) glfwSetWindowMonitor(window_, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
}

bool Desktop::was_reset() {
    // No new context can be made while the driver goes on reporting it. Some never stop.
    for (int look = 0; look < 40 && !was_reset_; ++look) {
        if (!render::reports_reset()) return was_reset_ = look > 0;
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    return was_reset_ = true;
}

bool clipboard_takes_pictures() { return environment("WSL_DISTRO_NAME").empty(); }

void copy_png(std::string_view png) {
    using Words = std::vector<std::string>;
    const bool wayland = glfwGetPlatform() == GLFW_PLATFORM_WAYLAND;
    const Words command = wayland ? Words{program_on_path("wl-copy"), "--type", "image/png"}
                                  : Words{installed_tool("xclip").value_or(GRIDLENS_XCLIP), "-selection", "clipboard",
                                          "-target", "image/png"};
    if (is_program(command[0]) && feed_process(command, png)) return;
    throw Unsupported(std::string("The figure is not on the clipboard, because ") + (wayland ? "wl-copy" : "xclip") +
                      " is missing or has failed. Export (Ctrl+E) saves the figure as a file.");
}

}  // namespace gridlens::ui
