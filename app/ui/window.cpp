#include "app/ui/window.h"

#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include "app/native/engine.h"
#include "app/native/open.h"
#include "app/native/tools.h"
#include "app/render/screen.h"
#include "app/render/shared_buffers.h"
#include "app/ui/app.h"
#include "app/ui/widgets/redraw.h"
#include "gpu/platform/files.h"

namespace gridlens::ui {
namespace {

/// Dear ImGui's context and back ends, for as long as this object lives.
class GuiContext {
public:
    explicit GuiContext(GLFWwindow* window) {
        ImGui::CreateContext();
        ImGuiIO& io = ImGui::GetIO();
        io.IniFilename = nullptr;
        io.ConfigInputTextCursorBlink = false;  // blinking would keep the window awake
        io.ConfigNavEscapeClearFocusItem = false;
        // A class must see neither an abort nor a note to the programmer.
        io.ConfigErrorRecoveryEnableAssert = io.ConfigErrorRecoveryEnableTooltip = io.ConfigDebugHighlightIdConflicts =
            false;
        ImGui_ImplGlfw_InitForOpenGL(window, true);
        ImGui_ImplOpenGL3_Init("#version 330 core");
    }
    GuiContext(const GuiContext&) = delete;
    GuiContext& operator=(const GuiContext&) = delete;
    ~GuiContext() {
        ImGui_ImplOpenGL3_Shutdown();
        ImGui_ImplGlfw_Shutdown();
        ImGui::DestroyContext();
    }
};

/// Gives what the next window starts from; none if the user closed this one.
std::optional<WindowState> show_until_reset(const native::LaunchOptions& options, WindowState state,
                                            document::Recovery& recovery,
                                            const std::function<void(App&, Desktop&)>& body) {
    Desktop desktop(options.width, options.height);
    const GuiContext gui(desktop.window());

    GLFWwindow* shared = options.interop ? desktop.shared_context() : nullptr;
    const auto start = [shared, engine = options.engine] {
        if (shared != nullptr) glfwMakeContextCurrent(shared);
        return native::make_runner(engine, shared != nullptr ? render::make_shared_buffers() : nullptr);
    };
    run::RunService service(start, [] { glfwMakeContextCurrent(nullptr); }, wake_window);
    App app(desktop, std::move(state), recovery, service);
    glfwShowWindow(desktop.window());
    body(app, desktop);
    return app.close();
}

}  // namespace

void with_window(native::LaunchOptions options, document::Document opened,
                 const std::function<void(App&, Desktop&)>& body) {
    document::Recovery recovery(state_folder() / "unsaved");
    std::optional<WindowState> state = WindowState{std::move(opened)};
    for (int brief_windows = 0; brief_windows < 3;) {
        const auto start = Clock::now();
        state = show_until_reset(options, std::move(*state), recovery, body);
        if (!state) return;
        brief_windows = Clock::now() - start < std::chrono::seconds(30) ? brief_windows + 1 : 0;
        // The kernel may have been the cause.
        if (options.engine == native::EngineChoice::Auto && native::tools().attached_gpu().model) {
            options.engine = native::EngineChoice::Cpu;
            state->notice += " Launches now run in the simulator.";
        }
    }
    throw Unsupported("the graphics driver keeps being reset. " +
                      (state->recovery_error.empty() ? "Unsaved work will be offered at the next start."
                                                     : "Unsaved work could not be kept: " + state->recovery_error));
}

void open_window(const native::LaunchOptions& options) {
    // Changes to a state need the scene's sliders, so only then does the window wait for a proposal.
    const native::SceneChoice& choice = options.scene;
    const bool as_it_is = !choice.pin && !choice.launch && choice.set.empty() && choice.grid.empty() &&
                          !choice.selects_thread() && choice.element.empty() && choice.show.empty() &&
                          choice.hardware.empty() && !choice.measure && !choice.loop_limit;
    scene::Scene scene =
        as_it_is ? native::open_without_proposal(choice.name, choice.source) : native::open_choice(choice);
    std::filesystem::path path = native::save_path_for(choice.name, scene);
    bool starts_lesson = as_it_is && options.named, measures = choice.asks_to_measure();
    with_window(options, {std::move(scene), std::move(path)}, [&](App& app, Desktop&) {
        if (std::exchange(starts_lesson, false)) start_lesson(app.document(), choice.name);
        if (std::exchange(measures, false)) app.pictures().allow_timing();
        app.run();
    });
}

native::Graphics probe_graphics() {
    native::Graphics graphics;
    try {
        const Desktop desktop(64, 64);
        graphics.description = render::gl_description();
        try {
            graphics.interop_refusal = device::Gpu::open(render::make_shared_buffers())->interop_refusal();
        } catch (const Error& error) {
            graphics.interop_refusal = error.what();
        }
    } catch (const Error& error) {
        graphics.problem = error.what();
    }
    return graphics;
}

}  // namespace gridlens::ui
