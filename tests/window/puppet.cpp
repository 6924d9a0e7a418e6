#include "tests/window/puppet.h"

#include <gtest/gtest.h>
#include <imgui_impl_glfw.h>
#include <imgui_internal.h>

#include "app/native/open.h"
#include "app/render/gl_objects.h"
#include "app/ui/window.h"
#include "gpu/base/utf8.h"
#include "gpu/platform/files.h"

namespace gridlens::test {
namespace {

/// Makes a folder the only one that the program writes to, for as long as it lives.
class MovedHome {
public:
    explicit MovedHome(const std::filesystem::path& home) {
        for (const char* name : {"HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"}) {
            before_[name] = environment(name);
            const std::filesystem::path folder = name == std::string_view("HOME") ? home : home / ".own" / name;
            create_directories(folder);
            ::setenv(name, folder.c_str(), 1);
        }
        ::setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
        std::filesystem::current_path(home);
    }
    MovedHome(const MovedHome&) = delete;
    MovedHome& operator=(const MovedHome&) = delete;
    ~MovedHome() {
        for (const auto& [name, value] : before_)
            value.empty() ? ::unsetenv(name.c_str()) : ::setenv(name.c_str(), value.c_str(), 1);
        ::unsetenv("MESA_SHADER_CACHE_DISABLE");
        std::error_code ignored;
        current_path(folder_, ignored);
    }

private:
    std::map<std::string, std::string> before_;
    std::filesystem::path folder_ = std::filesystem::current_path();
};

}  // namespace

Puppet::Puppet(ui::App& app) : app_(app) {
    // The X server's own pointer must not be heard from.
    GLFWwindow* window = app.desktop_.window();
    glfwSetCursorPosCallback(window, nullptr);
    glfwSetCursorEnterCallback(window, nullptr);
    glfwSetWindowFocusCallback(window, nullptr);
    ImGui_ImplGlfw_CursorEnterCallback(window, GLFW_TRUE);
    GImGui->ErrorCallback = [](ImGuiContext*, void*, const char* message) {
        ADD_FAILURE() << "Dear ImGui: " << message;
    };
    ImGuiPlatformIO& platform = ImGui::GetPlatformIO();
    platform.Platform_ClipboardUserData = &clipboard;
    platform.Platform_GetClipboardTextFn = [](ImGuiContext* gui) {
        return static_cast<std::string*>(gui->PlatformIO.Platform_ClipboardUserData)->c_str();
    };
    platform.Platform_SetClipboardTextFn = [](ImGuiContext* gui, const char* text) {
        *static_cast<std::string*>(gui->PlatformIO.Platform_ClipboardUserData) = text;
    };
}

void Puppet::frame(double seconds, bool pixels) {
    if (before_frame) before_frame();
    glfwSetTime(clock_ += seconds);
    app_.draw_frame(pixels);
    if (pixels) glfwSwapBuffers(app_.desktop_.window());
    ++frames;
    EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
}

bool Puppet::busy() const {
    if (editor.typing()) return false;  // nothing starts until that pauses
    return !view.settled() || !pictures.beside.settled() || code.proposing() || step.asking() || exporter.waiting() ||
           setup.busy();
}

bool Puppet::wait_for(const std::function<bool()>& condition, double patience) {
    const auto deadline = Clock::now() + std::chrono::duration<double>(patience);
    while (!condition()) {
        if (Clock::now() > deadline) return false;
        glfwWaitEventsTimeout(app_.redraw_.due.value_or(1e300) <= ImGui::GetTime() ? 0.001 : 0.2);
        frame(0);  // how long the work takes must not show on the window's clock
    }
    return true;
}

bool Puppet::rest() {
    constexpr int most_frames = 200;
    for (int drawn = 0; drawn < most_frames; ++drawn) {
        if (GImGui->InputEventsQueue.empty() && app_.redraw_.due.value_or(1e300) > ImGui::GetTime()) return true;
        frame(editor.typing() ? 0.001 : 0.05);
    }
    return false;
}

void Puppet::settle() {
    do {
        ASSERT_TRUE(wait_for([this] { return !busy(); }));
        ASSERT_TRUE(rest());
    } while (busy());
}

void Puppet::press(int chord, char32_t character) {
    app_.keyboard_.push({chord, character});
    do frame();
    while (!app_.keyboard_.idle() || !GImGui->InputEventsQueue.empty());
}

void Puppet::type(std::string_view text) {
    const std::u32string characters = decode_utf8(text);
    if (characters.empty()) return;
    for (const char32_t character : characters.substr(0, characters.size() - 1)) app_.keyboard_.push({0, character});
    press(0, characters.back());
}

void Puppet::move(picture::Point to) {
    ImGui::GetIO().AddMousePosEvent(to.x, to.y);
    frame();
}

void Puppet::button(bool down) {
    ImGui::GetIO().AddMouseButtonEvent(ImGuiMouseButton_Left, down);
    frame();
}

void Puppet::click(picture::Point at) {
    ImGui::GetIO().AddMousePosEvent(at.x, at.y);
    button(true);
    button(false);
    frame();  // as the window's loop does after input
}

void Puppet::click(std::string_view name) {
    const auto found = std::ranges::find_if(
        widgets.targets, [&](const ui::MouseTarget& target) { return target.name.starts_with(name); });
    ASSERT_NE(found, widgets.targets.end()) << name << " is not in sight";
    click(found->rect.centre());
}

void Puppet::wheel(float turns) {
    ImGui::GetIO().AddMouseWheelEvent(0, turns);
    frame();
}

void Puppet::drop(const std::string& file) {
    app_.dropped_ = file;
    frame();
}

void Puppet::resize(int width, int height) {
    glfwSetWindowSize(app_.desktop_.window(), width, height);
    frame();
    frame();
}

void with_puppet(const Scratch& home, const std::string& name, const std::function<void(Puppet&)>& body,
                 native::EngineChoice engine) {
    const MovedHome moved(home.path());
    native::LaunchOptions options;
    options.engine = engine;
    options.interop = engine != native::EngineChoice::Cpu;
    options.width = 1280;
    options.height = 720;
    scene::Scene scene = native::open_without_proposal(name);
    const std::filesystem::path path = native::save_path_for(name, scene);
    ui::with_window(options, {std::move(scene), path}, [&](ui::App& app, ui::Desktop&) {
        Puppet puppet(app);
        puppet.frame();
        puppet.settle();
        body(puppet);
    });
}

}  // namespace gridlens::test
