// Whole programs in the window: asking before their host code runs, running it, and listing what it did.
#pragma once

#include <set>

#include "app/picture/geometry.h"
#include "gpu/base/worker.h"
#include "gpu/capture/format/capture.h"

namespace gridlens::ui {

struct App;

struct ProgramRun {
    explicit ProgramRun(const std::function<void()>& wake) : worker(wake) {}
    ProgramRun(const ProgramRun&) = delete;
    ProgramRun& operator=(const ProgramRun&) = delete;
    ~ProgramRun() { stop->cancel(); }

    // What the user has chosen for the work of this identity.
    u64 identity = 0;
    bool agreed = false;  ///< to run it, so that running it again needs no question
    std::string arguments, input;
    std::vector<std::filesystem::path> neighbours;  ///< the sources beside it that have no main()
    std::set<std::filesystem::path> chosen;

    std::shared_ptr<const void> judged;  ///< the scene that `whole` is about
    bool whole = false;

    Worker worker;
    /// Ends the program, and unlike dropping the task keeps its launches so far.
    std::shared_ptr<Control> stop = std::make_shared<Control>();
    std::unique_ptr<Task> task;  ///< gives a Capture
};

/// Whether the code has a main(), or is that of a capture.
bool has_program(App& app);

/// Opens the dialog.
void offer_run(App& app);
/// Asks first, unless the user has run this work before. Stops a run that is under way.
void run_or_stop(App& app);
/// Call it every frame.
void follow_program(App& app);

void run_dialog_body(App& app);

/// Opens the shown launch as a scene with sliders.
void make_launch_scene(App& app);

/// For the left panel. Each takes its room from the top of `area`.
void draw_run_button(App& app, picture::Rect& area);
void draw_program(App& app, picture::Rect& area, float panel_height);

}  // namespace gridlens::ui
