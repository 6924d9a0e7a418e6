#include "app/ui/dialogs/save_dialog.h"

#include <fmt/format.h>

#include "app/scene_file/scene_file.h"
#include "app/ui/work/work_opener.h"
#include "gpu/base/text.h"
#include "gpu/platform/files.h"

namespace gridlens::ui {

namespace fs = std::filesystem;

void SaveDialog::open() {
    holds_work_.clear();
    if (!document_.path().empty()) return ask(document_.path());
    const scene::Scene& scene = *document_.scene();
    const bool only_code = (scene.proposed || scene::awaits_proposal(scene)) && document_.deck().pins.empty();
    ask(only_code ? unused_file(document_, "kernel", "cu") : unused_file(document_, "class", "toml"));
}

void SaveDialog::save_to(const fs::path& path) {
    document_.hide_solution();
    const bool edited = document_.has_unsaved_code();
    const fs::path source = document_.code_path();
    document_.save(path);
    if (extension_of(path) == scene_file::capture_extension) return ui_.notices.tell("Saved " + path.string());
    const fs::path& code = document_.code_path();
    const bool both = edited && !code.empty() && code != document_.path();
    ui_.notices.tell("Saved " + document_.path().string() + (both ? " and " + code.filename().string() : ""));
    if (code.empty() && !source.empty() && document_.has_unknown_encoding()) {
        ui_.notices.warn(
            fmt::format("Saved {0}. {1} is not in UTF-8, so the copy of its code in the scene may have wrong "
                        "letters. {1} itself is unchanged.",
                        document_.path().string(), source.filename().string()));
    }
    if (!document_.has_unsaved_class()) return;
    holds_work_.clear();
    ask(fs::path(document_.path()).replace_extension("toml"),
        "The code is saved. The setup and the pins need a scene file.");
}

fs::path SaveDialog::chosen_path() const {
    fs::path path = typed_path();
    if (path.has_filename() && !path.has_extension()) path += ".toml";
    return path;
}

/// Saving may write the work's own scene file and its own source. Other work is replaced only by `replace_work`.
void SaveDialog::save_chosen(bool replace_work) {
    using enum native::FileKind;
    const fs::path path = chosen_path();
    const auto kind = scene_file::is_cuda_source(path)                      ? Source
                      : extension_of(path) == scene_file::capture_extension ? Capture
                                                                            : Scene;
    const fs::path& own = kind == Source ? document_.code_path() : document_.path();
    const bool is_own =
        kind != Capture && is_same_file(path, own) && scene_file::is_cuda_source(own) == (kind == Source);
    if (scene_file::has_parts(path)) return save_to(path);  // the document refuses any such file but its own
    try {
        if (!is_own) confirm_replacing({path, kind}, native::header_files(*document_.scene()));
    } catch (const native::ReplacesWork&) {
        holds_work_ = path;
        if (!replace_work) throw;
    }
    save_to(path);
}

void SaveDialog::draw() {
    ui_.heading("Save as");
    ui_.hint(
        "A .toml file keeps the code, setup and pins; a .cu file, only the code; a .glcap file, the run of a whole "
        "program.");
    const bool entered = text_field();
    browse({".toml", ".cu", ".glcap"}, 8, Access::Write);
    const bool saves = ImGui::Button("Save") || entered;
    bool replaces = false;
    if (!trimmed(text_).empty() && holds_work_ == chosen_path()) {
        ImGui::SameLine();
        replaces = ImGui::Button("Replace it, and lose what it holds");
    }
    if (saves || replaces) submit([&] { save_chosen(replaces); });
}

}  // namespace gridlens::ui
