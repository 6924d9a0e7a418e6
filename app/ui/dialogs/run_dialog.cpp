#include "app/ui/dialogs/run_dialog.h"

#include <fmt/format.h>
#include <imgui_stdlib.h>

#include "app/guess/proposal.h"
#include "app/native/project.h"
#include "gpu/platform/files.h"

namespace gridlens::ui {

namespace fs = std::filesystem;

void RunDialog::open() {
    constexpr std::size_t most_neighbours = 12;
    program_.follow_work();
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
            if (!program_.request.agreed && scene.code.find('"' + path.stem().string() + header) != std::string::npos)
                program_.request.other_sources.insert(path);
        }
    }
    std::ranges::sort(neighbours_);
    show(program_.request.arguments);
}

void RunDialog::draw() {
    ProgramRun::Request& request = program_.request;
    ui_.heading(fmt::format("Run {}?", document_.scene()->source_name));
    ui_.hint(
        "It is a whole program. Its host code will run on this computer with your rights, and its kernels in the "
        "simulator. Without running it, you see its kernels under a proposed launch.");
    ImGui::TextUnformatted("Arguments");
    const bool entered = text_field();
    request.arguments = text_;
    ImGui::TextUnformatted("What it reads from stdin");
    ui_.load_glyphs(request.input);
    ImGui::InputTextMultiline("##input", &request.input, {-1, ImGui::GetTextLineHeight() * 3.4F});
    if (!neighbours_.empty()) ImGui::TextUnformatted("Build it with");
    for (const fs::path& path : neighbours_) {
        bool on = request.other_sources.contains(path);
        ui_.load_glyphs(path.filename().string());
        if (!ImGui::Checkbox(path.filename().c_str(), &on)) continue;
        on ? static_cast<void>(request.other_sources.insert(path))
           : static_cast<void>(request.other_sources.erase(path));
    }
    if (ImGui::Button("Run (Enter)") || entered) submit([&] { program_.start(); });
    ImGui::SameLine();
    if (ImGui::Button("Not now (Esc)")) close();
}

}  // namespace gridlens::ui
