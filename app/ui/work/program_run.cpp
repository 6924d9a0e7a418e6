#include "app/ui/work/program_run.h"

#include <iomanip>
#include <sstream>

#include "app/native/project.h"
#include "gpu/capture/server/run.h"

namespace gridlens::ui {

void ProgramRun::follow_work() {
    if (std::exchange(identity_, document_.identity()) == document_.identity()) return;
    stop();
    task_.reset();
    request = {};
}

void ProgramRun::start() {
    const scene::Scene& scene = *document_.scene();
    const std::vector<std::filesystem::path> others(request.other_sources.begin(), request.other_sources.end());
    compile::Project project = others.empty() ? compile::Project{} : native::project_of(others, {}, scene.folder);
    project.sources.insert(project.sources.begin(), {scene.source_name, scene.code, scene.folder});
    if (!scene.folder.empty()) project.include_folders.push_back(scene.folder / "include");
    capture::RunOptions options = {.folder = scene.folder, .input = request.input.empty() ? "" : request.input + '\n'};
    std::istringstream words(request.arguments);
    for (std::string word; words >> std::quoted(word);) options.arguments.push_back(word);

    request.agreed = true;
    stop_ = std::make_shared<Control>();
    task_ = std::make_unique<Future<capture::Capture>>(queue_, [project, options, stop = stop_](Control& /*control*/) {
        return std::make_shared<capture::Capture>(run_program(*capture::build_program(project, *stop), options, *stop));
    });
    notices_.clear();
}

std::optional<ProgramRun::Result> ProgramRun::take_result() {
    if (!task_ || !task_->wait({})) return std::nullopt;
    const auto task = std::move(task_);
    return Result{task->value(), stop_->cancelled() ? "" : task->error()};
}

}  // namespace gridlens::ui
