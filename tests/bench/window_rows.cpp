// The real window at 1920 x 1080, frame by frame: with the GPU engine, and with the simulator on software GL.
#include <fmt/format.h>
#include <malloc.h>

#include <cmath>

#include "app/render/screen.h"
#include "app/run/commands.h"
#include "app/ui/app.h"
#include "app/ui/window.h"
#include "gpu/device/driver_backend.h"
#include "gpu/platform/files.h"
#include "tests/bench/rows.h"
#include "tests/bench/scenes.h"

namespace gridlens::bench {
namespace {

enum class Graphics : u8 { Gpu, Software };

struct Window {
    ui::App& app;
    ui::Desktop& desktop;
    Graphics graphics;
    /// Software GL copies the frame to the display itself. A GPU's swap would only measure the display.
    bool swaps = graphics == Graphics::Software;
    ui::LiveView& view = app.pictures().main;

    void finish_frame() const {
        if (swaps) glfwSwapBuffers(desktop.window());
        glFinish();
    }

    void frame() const {
        glfwPollEvents();
        app.draw_frame();
        finish_frame();
    }

    /// Draws frames as the window's loop does, until one shows the state with all its detail.
    void catch_up() const {
        for (frame(); !view.live.shows_state(); frame()) glfwWaitEventsTimeout(0.1);
        if (!view.live.error().empty()) throw Unsupported(view.live.error());
        const run::Outcome& outcome = *view.outcome();
        if (graphics == Graphics::Gpu && outcome.record.engine != Engine::GpuInterop)
            throw Unsupported(outcome.slower_because);
        if (outcome.setup != app.document().state().setup || !outcome.verdict.findings.empty())
            throw std::logic_error("the frame is wrong");
    }

    void slide(const std::string& slider, i64 value) const {
        run::set_value(app.document().state(), slider, value);
        catch_up();
    }
};

Samples in_window(Graphics graphics, scene::Scene scene, const std::function<Samples(const Window&)>& measure) {
    const bool gpu = graphics == Graphics::Gpu;
    const auto present = gpu ? device::open_driver_backend() : nullptr;
    if (gpu) note_hardware("GPU", present->info().name);
    const native::LaunchOptions options = {
        .engine = gpu ? native::EngineChoice::Gpu : native::EngineChoice::Cpu, .width = 1920, .height = 1080};
    Samples samples;
    ui::with_window(options, {std::move(scene), {}}, [&](ui::App& app, ui::Desktop& desktop) {
        note_hardware("OpenGL", render::gl_description());
        if (!gpu && !render::is_software()) throw Unsupported("This display does not use software GL.");
        if (desktop.surface().width < 1920 || desktop.surface().height < 1080)
            throw Unsupported("The display has no room for a window of 1920 x 1080.");
        glfwSwapInterval(0);
        const Window window{app, desktop, graphics};
        window.catch_up();
        // As in a drag, which is one step to undo however long it lasts.
        ImGui::GetIO().AddMouseButtonEvent(ImGuiMouseButton_Left, true);
        samples = measure(window);
    });
    return samples;
}

Samples empty_frame_times(Graphics graphics) {
    return in_window(graphics, vector_add_scene(1000), [](const Window& window) {
        return timed(21, [&] {
            render::clear(window.desktop.surface(), picture::theme_of(picture::ThemeKind::Light).paper);
            window.finish_frame();
        });
    });
}

/// Each change gives another grid, a little below the scene's own size.
Samples slider_times(Graphics graphics, scene::Scene scene, const std::string& slider, i64 step) {
    const i64 start = scene.deck.current.state.setup.values.at(slider);
    return in_window(graphics, std::move(scene), [&](const Window& window) {
        i64 turn = 0;
        return timed(21, [&] { window.slide(slider, start - step * ++turn); }, 3);
    });
}

/// From the whole grid in to labelled cells and out again, with both panes moving in every frame.
Samples pan_and_zoom_times(const Window& window) {
    constexpr int steps = 30;
    int turn = 0;
    window.app.document().state().view.unfolded = true;
    window.catch_up();
    const auto move = [&] {
        const double factor = turn++ / steps % 2 == 0 ? 1.22 : 1 / 1.22;
        for (const ui::PaneKind kind : ui::both_panes) {
            const picture::Lens& lens = window.view.pane(kind)->lens;
            picture::Lens moved = zoomed(lens, factor, lens.viewport.centre());
            moved.x += 17;
            moved.y -= 11;
            window.view.look_through(window.app.document().state(), kind, moved);
        }
        window.view.shown = {};  // as under the hand, with no glide
        window.frame();
    };
    return timed(2 * steps, move, 2 * steps);
}

/// Drags `n` between 1,000 and `most` and back, again and again. Gives how much more `used` says, in MiB, at the end
/// of the last sweep than at the end of the third.
Samples drag_growth(Graphics graphics, double most, const std::function<u64()>& used) {
    const std::string asked = environment("GRIDLENS_BENCH_DRAG_SECONDS");
    const double seconds = asked.empty() ? 2 : std::stod(asked);
    return in_window(graphics, vector_add_scene(1000), [&](Window window) {
        window.swaps = true;  // as the real loop does: a driver may keep things until a frame is shown
        constexpr int steps = 10;
        u64 changes = 0;
        const auto sweep = [&] {
            for (int step = 1 - steps; step <= steps; ++step, ++changes) {
                const double n = most * std::pow(1000 / most, std::abs(step) / double{steps});
                window.slide("n", static_cast<i64>(n) - static_cast<i64>(changes % 101));
            }
            // The engine frees what has been idle for a few runs.
            for (int rest = 0; rest < 6; ++rest, ++changes) window.slide("n", 1000 + rest);
        };
        for (int turn = 0; turn < 3; ++turn) sweep();
        const u64 before = used();
        for (double spent = 0; spent < 1000 * seconds;) spent += milliseconds(sweep);
        note_hardware("Drag", fmt::format("{} changes", changes));
        return Samples{(static_cast<double>(used()) - static_cast<double>(before)) / (1 << 20)};
    });
}

/// Without the heap's free pages. NVIDIA's GL allocates as much again as each buffer and hardly touches it, so what is
/// allocated next lands on ever other pages.
u64 host_bytes_used() {
    ::malloc_trim(0);
    return process_bytes("VmRSS");
}

u64 gpu_bytes_used() {
    const auto machine = device::open_driver_backend();
    return machine->info().memory_bytes - machine->free_bytes();
}

Row slider_row(Graphics graphics, const std::string& name, const std::string& size, bool matrix, i64 value,
               Target target) {
    const std::string group = graphics == Graphics::Gpu ? "gpu/" : "window/";
    const auto measure = [=] {
        return matrix ? slider_times(graphics, matrix_add_scene(value), "cols", 3)
                      : slider_times(graphics, vector_add_scene(value), "n", 301);
    };
    return {group + name,
            fmt::format("{} add, {} threads, from a slider's change to the finished frame",
                        matrix ? "matrix" : "vector", size),
            measure,
            target,
            {group + "empty-frame"}};
}

const bool window_rows = add_rows({
    {"gpu/empty-frame", "a cleared frame", [] { return empty_frame_times(Graphics::Gpu); }},
    slider_row(Graphics::Gpu, "slider-17", "2^17", false, 1 << 17, {}),
    slider_row(Graphics::Gpu, "slider-24", "2^24", false, 1 << 24, at_most(5)),
    slider_row(Graphics::Gpu, "slider-24-matrix", "2^24", true, 1 << 12, at_most(5)),
    slider_row(Graphics::Gpu, "slider-28", "2^28", false, 1 << 28, at_most(100)),
    {"gpu/drag-host",
     "growth of the process while a slider sweeps up to 2^24 threads and back",
     [] { return drag_growth(Graphics::Gpu, 1 << 24, host_bytes_used); },
     at_most(8),
     {},
     "MiB"},
    {"gpu/drag-device",
     "the same for the GPU's memory",
     [] { return drag_growth(Graphics::Gpu, 1 << 24, gpu_bytes_used); },
     at_most(8),
     {},
     "MiB"},

    {"window/empty-frame", "a cleared frame, on software GL", [] { return empty_frame_times(Graphics::Software); }},
    slider_row(Graphics::Software, "slider-20", "2^20", false, 1 << 20, at_most(50)),
    slider_row(Graphics::Software, "slider-20-matrix", "2^20", true, 1 << 10, at_most(50)),
    {"window/pan-zoom",
     "matrix add, 2^24 threads, a frame in which both panes pan and zoom",
     [] { return in_window(Graphics::Software, matrix_add_scene(4096), pan_and_zoom_times); },
     at_most(33),
     {"window/empty-frame"}},
    {"window/drag",
     "growth of the process while a slider sweeps up to 2^18 threads and back",
     [] { return drag_growth(Graphics::Software, 1 << 18, host_bytes_used); },
     at_most(8),
     {},
     "MiB"},
});

}  // namespace
}  // namespace gridlens::bench
