#include "app/ui/window.h"

#include <fmt/format.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include "app/native/engine.h"
#include "app/native/open.h"
#include "app/native/tools.h"
#include "app/render/screen.h"
#include "app/render/shared_buffers.h"
#include "app/run/gpus.h"
#include "app/run/lessons.h"
#include "app/ui/exhibits.h"
#include "app/ui/exports.h"
#include "app/ui/files.h"
#include "app/ui/frames.h"
#include "app/ui/keyboard.h"
#include "app/ui/widgets.h"
#include "gpu/platform/files.h"

namespace gridlens::ui {
namespace {

App& app_of(GLFWwindow* window) { return *static_cast<App*>(glfwGetWindowUserPointer(window)); }

class Gui {
public:
    explicit Gui(GLFWwindow* window) {
        ImGui::CreateContext();
        ImGuiIO& io = ImGui::GetIO();
        io.IniFilename = nullptr;
        io.ConfigInputTextCursorBlink = false;  // blinking would keep the window awake
        io.ConfigNavEscapeClearFocusItem = false;
        // A class must see neither an abort nor a note to the programmer.
        io.ConfigErrorRecoveryEnableAssert = io.ConfigErrorRecoveryEnableTooltip = io.ConfigDebugHighlightIdConflicts =
            false;
        ImGui_ImplGlfw_InitForOpenGL(window, true);
        glfwSetKeyCallback(window, [](GLFWwindow* w, int code, int scancode, int action, int modifiers) {
            take_key(app_of(w), code, scancode, action, modifiers);
        });
        glfwSetCharCallback(window, [](GLFWwindow* w, unsigned character) { take_character(app_of(w), character); });
        glfwSetDropCallback(window, [](GLFWwindow* w, int count, const char** paths) {
            app_of(w).dropped = count > 0 ? paths[0] : "";
        });

        ImGui_ImplOpenGL3_Init("#version 330 core");
    }
    Gui(const Gui&) = delete;
    Gui& operator=(const Gui&) = delete;
    ~Gui() {
        ImGui_ImplOpenGL3_Shutdown();
        ImGui_ImplGlfw_Shutdown();
        ImGui::DestroyContext();
    }
};

/// The interface is designed for 1280 x 720 up to 1600 x 900, and grows with a larger window.
void begin_canvas(App& app, const Desktop& desktop) {
    const render::Surface surface = desktop.surface();
    const float width = static_cast<float>(surface.width) / surface.density,
                height = static_cast<float>(surface.height) / surface.density;
    const picture::Theme theme = theme_of(app.settings.theme, app.settings.colour_blind);
    if (app.presenting) {
        app.most_zoom = 1.6F;
        const float size = std::max(height / 1080, 0.3F) * std::clamp(app.settings.zoom, 1.0F, app.most_zoom);
        return app.canvas.begin_frame(surface, theme, 1.55F * size, 20.4F * size);  // 20 px at 1080p, once rounded
    }
    const float usual = std::max(desktop.content_scale(), std::min(width / 1536, height / 864));
    app.most_zoom = std::max(std::min(width / 640, height / 440), 0.9F) / usual;
    const float scale = usual * std::min(app.settings.zoom, app.most_zoom);
    app.canvas.begin_frame(surface, theme, scale, std::round(9 * scale));
}

std::string window_title(const App& app) {
    const auto pin = app.document.pin();
    return fmt::format("{}{}{} - Gridlens", app.scene().title, app.document.has_unsaved_class() ? " *" : "",
                       pin ? fmt::format(" ({} of {})", *pin + 1, app.document.deck().pins.size()) : "");
}

void run_loop(App& app, Desktop& desktop) {
    const std::filesystem::path settings_file = config_folder() / "settings.toml";
    attempt(app, [&](App&) { app.settings = load_settings(settings_file); });
    Settings saved = app.settings;
    std::string title;
    // Dear ImGui needs a frame or two after input to settle its focus and its popups' sizes.
    for (int spare_frames = 2; !app.wants_quit;) {
        if (glfwWindowShouldClose(desktop.window()) == GLFW_TRUE) {
            glfwSetWindowShouldClose(desktop.window(), GLFW_FALSE);
            attempt(app, quit);
        }
        const bool had_input = !GImGui->InputEventsQueue.empty();
        desktop.set_full_screen(app.presenting);
        draw_frame(app, desktop);
        glfwSwapBuffers(desktop.window());
        if (const std::string now = window_title(app); std::exchange(title, now) != now)
            glfwSetWindowTitle(desktop.window(), now.c_str());
        if (std::exchange(saved, app.settings) != app.settings)
            attempt(app, [&](App&) { save_settings(saved, settings_file); });

        if (desktop.was_reset()) return;  // before sleeping, since this frame may not have been shown
        if (had_input) spare_frames = 2;
        const double wait =
            spare_frames-- > 0 || !GImGui->InputEventsQueue.empty() ? 0 : app.wake_at.value_or(1e9) - ImGui::GetTime();
        spare_frames = std::max(spare_frames, 0);
        if (wait <= 0 || app.wants_quit) {
            glfwPollEvents();
        } else {
            app.wake_at ? glfwWaitEventsTimeout(wait) : glfwWaitEvents();
        }
    }
}

/// What goes from one window to the next, when a reset of the graphics driver has ended the first.
struct Work {
    native::LaunchOptions options;
    document::Document document;
    bool presenting = false, editor_open = false;
    std::string notice;
    std::string keep_error;
};

/// False if the window was closed. Otherwise `work` is left as the window had it.
bool show_until_reset(Work& work, document::Recovery& recovery, const std::function<void(App&, Desktop&)>& body) {
    Desktop desktop(work.options.width, work.options.height);
    const Gui gui(desktop.window());

    GLFWwindow* shared = work.options.interop ? desktop.shared_context() : nullptr;
    const auto start = [shared, engine = work.options.engine] {
        if (shared != nullptr) glfwMakeContextCurrent(shared);
        return native::make_runner(engine, shared != nullptr ? render::make_shared_buffers() : nullptr);
    };
    run::RunService service(start, [] { glfwMakeContextCurrent(nullptr); }, glfwPostEmptyEvent);
    App app(std::move(work.document), recovery, service, glfwPostEmptyEvent);
    app.presenting = work.presenting;
    app.editor.open = work.editor_open;
    work.notice.empty() ? welcome_code(app) : app.tell(work.notice, true);

    glfwSetWindowUserPointer(desktop.window(), &app);
    glfwShowWindow(desktop.window());
    body(app, desktop);
    if (app.wants_quit || !desktop.was_reset()) {
        close_work(app);
        return false;
    }
    app.document.checkpoint();
    keep_unsaved_work(app);  // closing a dead context is the driver's last chance to crash
    work = {work.options,
            app.document,
            app.presenting,
            app.editor.open,
            "The graphics driver was reset, so the window has opened again with your work.",
            app.keep_error};
    // The kernel may have been the cause.
    if (work.options.engine == native::EngineChoice::Auto && run::gpu_if_attached(native::tools()) != nullptr) {
        work.options.engine = native::EngineChoice::Cpu;
        work.notice += " Launches now run in the simulator.";
    }
    return true;
}

}  // namespace

void draw_frame(App& app, const Desktop& desktop, bool pixels) {
    begin_canvas(app, desktop);
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();

    draw_app(app);
    ImGui::Render();
    attempt(app, [&](App&) {
        if (!pixels && !app.wants_screenshot) return;
        app.canvas.render(*ImGui::GetDrawData());
        if (std::exchange(app.wants_screenshot, false)) save_screenshot(app, desktop.surface());
    });
    app.canvas.end_frame();
}

void with_window(const native::LaunchOptions& options, document::Document opened,
                 const std::function<void(App&, Desktop&)>& body) {
    document::Recovery recovery(state_folder() / "unsaved");
    Work work = {options, std::move(opened)};
    for (int brief_windows = 0; brief_windows < 3;) {
        const auto start = Clock::now();
        if (!show_until_reset(work, recovery, body)) return;
        brief_windows = Clock::now() - start < std::chrono::seconds(30) ? brief_windows + 1 : 0;
    }
    throw Unsupported("the graphics driver keeps being reset. " +
                      (work.keep_error.empty() ? "Unsaved work will be offered at the next start."
                                               : "Unsaved work could not be kept: " + work.keep_error));
}

void open_window(const native::LaunchOptions& options) {
    // Changes to a state need the scene's sliders, so only then does the window wait for a proposal.
    const native::SceneChoice& choice = options.scene;
    const bool as_it_is = !choice.pin && !choice.launch && choice.set.empty() && choice.grid.empty() &&
                          choice.block.empty() && choice.thread.empty() && choice.show.empty() &&
                          choice.hardware.empty() && !choice.measure && !choice.loop_limit;
    scene::Scene scene = as_it_is ? native::open_without_proposal(choice.name) : native::open_choice(choice);
    std::filesystem::path path = native::save_path_for(choice.name, scene);
    bool starts_lesson = as_it_is && options.named, measures = choice.asks_to_measure();
    with_window(options, {std::move(scene), std::move(path)}, [&](App& app, Desktop& desktop) {
        if (std::exchange(starts_lesson, false)) start_lesson(app, native::names_lesson(choice.name));
        if (std::exchange(measures, false)) allow_timing(app);
        run_loop(app, desktop);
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
