#include "app/ui/dialogs/path_dialog.h"

#include <fmt/format.h>

#include "gpu/base/text.h"
#include "gpu/platform/files.h"

namespace gridlens::ui {
namespace {

namespace fs = std::filesystem;

/// The folders, and then the files with one of these extensions.
std::vector<std::string> names_in(const fs::path& folder, const std::vector<std::string>& extensions) {
    constexpr std::size_t most = 20000;
    std::vector<std::string> names;
    std::error_code ignored;
    for (fs::directory_iterator entry(folder, ignored); entry != fs::directory_iterator() && names.size() < most;
         entry.increment(ignored)) {
        const std::string name = entry->path().filename().string();
        const bool is_folder = entry->is_directory(ignored);
        const bool wanted = is_folder || std::ranges::find(extensions, extension_of(entry->path())) != extensions.end();
        if (wanted && !name.starts_with('.')) names.push_back(is_folder ? name + "/" : name);
    }
    std::ranges::sort(names, {}, [](const std::string& name) { return std::pair(!name.ends_with('/'), name); });
    names.insert(names.begin(), "../");
    return names;
}

}  // namespace

void PathDialog::ask(const fs::path& path, std::string error) {
    folder_ = confirmed_ = fs::path();
    show(path.string(), std::move(error));
}

fs::path PathDialog::typed_path() const {
    const std::string text(trimmed(text_));
    if (text.empty()) throw BadInput("Type a file's name.");
    return text.starts_with("~/") ? home_folder() / text.substr(2) : fs::path(text);
}

bool PathDialog::browse(const std::vector<std::string>& extensions, float rows, Access access) {
    std::error_code ignored;
    const fs::path typed = trimmed(text_).empty() ? fs::path("./") : fs::absolute(typed_path(), ignored);
    if (std::exchange(folder_, typed.parent_path()) != typed.parent_path()) names_ = names_in(folder_, extensions);
    bool chose_file = false;
    ImGui::BeginChild("files", {0, ImGui::GetTextLineHeightWithSpacing() * rows},
                      ImGuiChildFlags_Borders | ImGuiChildFlags_NavFlattened);
    ImGuiListClipper in_view;
    for (in_view.Begin(static_cast<int>(names_.size())); in_view.Step();) {
        for (int row = in_view.DisplayStart; row < in_view.DisplayEnd; ++row) {
            const std::string& name = names_[row];
            ui_.load_glyphs(name);
            if (!ImGui::Selectable(name.c_str(), name == typed.filename(), ImGuiSelectableFlags_NoAutoClosePopups))
                continue;
            chose_file = !name.ends_with('/');
            const fs::path chosen = (folder_ / name).lexically_normal();
            text_ = (chose_file || access == Access::Read ? chosen : chosen / typed.filename()).string();
        }
    }
    ImGui::EndChild();
    return chose_file;
}

void PathDialog::confirm_replacing(const native::OutputFile& output, const native::InputFiles& inputs) {
    const fs::path& path = output.path;
    std::error_code ignored;
    if (fs::is_directory(path, ignored))
        throw BadInput(fmt::format("{} is a folder: add a file's name.", path.string()));
    native::check_outputs({&output, 1}, inputs);
    if (!fs::exists(path, ignored) || std::exchange(confirmed_, path) == path) return;
    throw BadInput(fmt::format("{} exists. Press Enter again to replace it.", path.filename().string()));
}

}  // namespace gridlens::ui
