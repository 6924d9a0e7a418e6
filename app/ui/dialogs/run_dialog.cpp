#include "app/ui/dialogs/run_dialog.h"

#include <fmt/format.h>
#include <imgui_stdlib.h>

#include <iomanip>
#include <sstream>

#include "app/guess/proposal.h"
#include "app/native/project.h"
#include "app/run/gpus.h"
#include "gpu/capture/server/run.h"
#include "gpu/platform/files.h"

namespace gridlens::ui {

namespace fs = std::filesystem;

void RunDialog::open() {
    constexpr std::size_t most_neighbours = 12;
    follow_work();
    neighbours_.clear();
    const scene::Scene& scene = *document_.scene();
    std::error_code ignored;
    for (fs::directory_iterator entry(scene.folder, ignored);
         entry != fs::directory_iterator() && neighbours_.size() < most_neighbours; entry.increment(ignored)) {
        const fs::path& path = entry->path();
        if (!native::is_source_file(path) || is_same_file(path, document_.code_path())) continue;
        if (!entry->is_regular_file(ignored) || entry->file_size(ignored) > 1 << 20 || !can_read(path)) continue;
        if (guess::is_whole_program(read_file(path))) continue;
        neighbours_.push_back(path);
        // A neighbour is chosen to begin with if the program includes the header of its name.
        for (const char* header : {".h\"", ".cuh\"", ".hpp\""}) {
            if (!agreed_ && scene.code.find('"' + path.stem().string() + header) != std::string::npos)
                chosen_.insert(path);
        }
    }
    std::ranges::sort(neighbours_);
    show(arguments_);
}

void RunDialog::draw() {
    ui_.heading(fmt::format("Run {}?", document_.scene()->source_name));
    ui_.hint(
        "It is a whole program. Its host code will run on this computer with your rights, and its kernels in the "
        "simulator. Without running it, you see its kernels under a proposed launch.");
    ImGui::TextUnformatted("Arguments");
    const bool entered = text_field();
    arguments_ = text_;
    ImGui::TextUnformatted("What it reads from stdin");
    ui_.load_glyphs(input_);
    ImGui::InputTextMultiline("##input", &input_, {-1, ImGui::GetTextLineHeight() * 3.4F});
    if (!neighbours_.empty()) ImGui::TextUnformatted("Build it with");
    for (const fs::path& path : neighbours_) {
        bool on = chosen_.contains(path);
        ui_.load_glyphs(path.filename().string());
        if (!ImGui::Checkbox(path.filename().c_str(), &on)) continue;
        on ? static_cast<void>(chosen_.insert(path)) : static_cast<void>(chosen_.erase(path));
    }
    if (ImGui::Button("Run (Enter)") || entered) submit([&] { start(); });
    ImGui::SameLine();
    if (ImGui::Button("Not now (Esc)")) close();
}

void RunDialog::start() {
    const scene::Scene& scene = *document_.scene();
    const std::vector<fs::path> others(chosen_.begin(), chosen_.end());
    compile::Project project = native::project_of(scene, document_.code_path());
    if (!others.empty())
        std::ranges::move(native::project_of(others, {}, scene.folder).sources, std::back_inserter(project.sources));
    if (!scene.folder.empty()) project.include_folders.push_back(scene.folder / "include");
    capture::RunOptions options = {.folder = scene.folder, .input = input_.empty() ? "" : input_ + '\n'};
    const std::vector<model::GpuModel>& gpus = run::gpu_presets();
    const auto gpu = std::ranges::find(gpus, document_.deck().current.state.view.hardware.gpu, &model::GpuModel::id);
    if (gpu != gpus.end()) options.gpu = *gpu;
    std::istringstream words(arguments_);
    for (std::string word; words >> std::quoted(word);) options.arguments.push_back(word);

    agreed_ = true;
    stop_ = std::make_shared<Control>();
    task_ = std::make_unique<Future<capture::Capture>>(queue_, [project, options, stop = stop_](Control& /*control*/) {
        return std::make_shared<capture::Capture>(run_program(*capture::build_program(project, *stop), options, *stop));
    });
    ui_.notices.clear();
}

void RunDialog::follow_work() {
    if (std::exchange(identity_, document_.identity()) == document_.identity()) return;
    stop();
    task_.reset();
    agreed_ = false;
    arguments_ = input_ = "";
    chosen_.clear();
}

std::shared_ptr<const capture::Capture> RunDialog::take_run() {
    follow_work();
    if (!task_ || !task_->wait({})) return nullptr;
    const auto task = std::move(task_);
    if (!task->value() && !stop_->cancelled()) show(arguments_, task->error().substr(0, 2000));
    ui_.wake_in(0);
    return task->value();
}

}  // namespace gridlens::ui
