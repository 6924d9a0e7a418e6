// Running a whole program, off the UI thread and only when asked.
#include <fmt/format.h>
#include <imgui_stdlib.h>
#include <unistd.h>

#include <iomanip>
#include <sstream>

#include "app/guess/launch_scene.h"
#include "app/guess/proposal.h"
#include "app/native/project.h"
#include "app/scene/captured.h"
#include "app/ui/dialogs.h"
#include "app/ui/files.h"
#include "gpu/capture/server/run.h"
#include "gpu/platform/files.h"

namespace gridlens::ui {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_neighbours = 12;

/// A neighbour is chosen to begin with if the program includes the header of its name.
void find_neighbours(App& app) {
    ProgramRun& run = app.program;
    const scene::Scene& scene = app.scene();
    std::error_code ignored;
    for (fs::directory_iterator entry(scene.folder, ignored); entry != fs::directory_iterator();
         entry.increment(ignored)) {
        const fs::path& path = entry->path();
        if (!native::is_source_file(path) || is_same_file(path, app.document.code_path())) continue;
        if (!entry->is_regular_file(ignored) || entry->file_size(ignored) > 1 << 20 ||
            ::access(path.c_str(), R_OK) != 0)
            continue;
        if (run.neighbours.size() == most_neighbours || guess::is_whole_program(read_file(path))) continue;
        run.neighbours.push_back(path);
        for (const char* header : {".h\"", ".cuh\"", ".hpp\""}) {
            if (scene.code.find('"' + path.stem().string() + header) != std::string::npos) run.chosen.insert(path);
        }
    }
    std::ranges::sort(run.neighbours);
}

void start_program(App& app) {
    ProgramRun& run = app.program;
    const scene::Scene& scene = app.scene();
    const std::vector<fs::path> others(run.chosen.begin(), run.chosen.end());
    compile::Project project = others.empty() ? compile::Project{} : native::project_of(others, {}, scene.folder);
    project.sources.insert(project.sources.begin(), {scene.source_name, scene.code, scene.folder});
    if (!scene.folder.empty()) project.include_folders.push_back(scene.folder / "include");
    capture::RunOptions options = {.folder = scene.folder, .input = run.input.empty() ? "" : run.input + '\n'};
    std::istringstream words(run.arguments);
    for (std::string word; words >> std::quoted(word);) options.arguments.push_back(word);

    run.agreed = true;
    run.stop = std::make_shared<Control>();
    run.task = std::make_unique<Task>(run.worker, [project, options, stop = run.stop](Control& /*control*/) {
        return std::make_shared<capture::Capture>(run_program(*capture::build_program(project, *stop), options, *stop));
    });
    app.notice = {};
}

void show_capture(App& app, std::shared_ptr<const capture::Capture> capture) {
    const bool again = app.scene().capture() != nullptr;
    scene::Scene scene = scene::with_capture(app.scene(), std::move(capture));
    const scene::Slide opening = scene.deck.current;
    app.main.live.stop_moving();
    // A setup or pins of the user's are one Ctrl+Z away.
    const bool own_work = !again && !app.scene().proposed && !scene::awaits_proposal(app.scene());
    own_work ? app.document.revise(std::move(scene)) : app.document.adopt(std::move(scene));
    if (again) return;
    app.document.slide() = opening;
    app.editor.open = app.editor.focused = false;
    app.main.live.forget();
}

}  // namespace

bool has_program(App& app) {
    ProgramRun& run = app.program;
    if (std::exchange(run.judged, app.document.scene()) != app.document.scene()) {
        run.whole = app.scene().capture() || guess::is_whole_program(app.scene().code);
    }
    return run.whole;
}

void offer_run(App& app) {
    if (!has_program(app)) throw BadInput("This code has no main(), so there is no program to run.");
    follow_program(app);
    app.program.neighbours.clear();
    const std::set<fs::path> chosen = app.program.chosen;
    find_neighbours(app);
    if (app.program.agreed) app.program.chosen = chosen;
    app.open_dialog(Dialog::Run, app.program.arguments);
}

void run_or_stop(App& app) {
    if (app.program.task) {
        app.program.stop->cancel();
    } else {
        app.program.agreed ? start_program(app) : offer_run(app);
    }
}

void follow_program(App& app) {
    ProgramRun& run = app.program;
    if (std::exchange(run.identity, app.document.identity()) != app.document.identity()) {
        run.stop->cancel();
        run.task.reset();
        run.agreed = false;
        run.arguments = run.input = "";
        run.chosen.clear();
    }
    if (!run.task || !run.task->wait({})) return;
    const auto capture = std::static_pointer_cast<const capture::Capture>(run.task->value());
    const std::string error = run.task->error();
    run.task.reset();
    if (capture) {
        show_capture(app, capture);
    } else if (!run.stop->cancelled()) {
        app.open_dialog(Dialog::Run, run.arguments);
        app.dialog.error = error.substr(0, 2000);
    }
    app.wake_in(0);
}

void run_dialog_body(App& app) {
    ProgramRun& run = app.program;
    heading(app, fmt::format("Run {}?", app.scene().source_name));
    hint(app,
         "It is a whole program. Its host code will run on this computer with your rights, and its kernels in the "
         "simulator. Without running it, you see its kernels under a proposed launch.");
    ImGui::TextUnformatted("Arguments");
    const bool entered = text_field(app);
    run.arguments = app.dialog.text;
    ImGui::TextUnformatted("What it reads from stdin");
    app.style().measure(run.input, picture::Font::Text);
    ImGui::InputTextMultiline("##input", &run.input, {-1, ImGui::GetTextLineHeight() * 3.4F});
    if (!run.neighbours.empty()) ImGui::TextUnformatted("Build it with");
    for (const fs::path& path : run.neighbours) {
        bool on = run.chosen.contains(path);
        app.style().measure(path.filename().string(), picture::Font::Text);
        if (!ImGui::Checkbox(path.filename().c_str(), &on)) continue;
        on ? static_cast<void>(run.chosen.insert(path)) : static_cast<void>(run.chosen.erase(path));
    }
    if (ImGui::Button("Run (Enter)") || entered) submit(app, [&] { start_program(app); });
    ImGui::SameLine();
    if (ImGui::Button("Not now (Esc)")) app.dialog.kind = Dialog::None;
}

void make_launch_scene(App& app) {
    if (!app.scene().capture()) throw BadInput("Run the program first: F6.");
    replace_scene(
        app, guess::scene_of_launch(*app.scene().capture(), app.state().setup.launch, app.scene().folder), {}, true,
        [](App& a) {
            a.tell("This launch is now a scene, with fills in place of the program's data. Ctrl+Z goes back.");
        });
}

}  // namespace gridlens::ui
