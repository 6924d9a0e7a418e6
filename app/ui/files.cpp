#include "app/ui/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include "app/guess/proposal.h"
#include "app/native/open.h"
#include "app/run/lessons.h"
#include "app/scene/captured.h"
#include "app/scene_file/scene_file.h"
#include "app/ui/player.h"
#include "gpu/base/encoding.h"
#include "gpu/platform/files.h"
#include "gpu/platform/input_files.h"

namespace gridlens::ui {
namespace {

namespace fs = std::filesystem;

constexpr const char* starter_kernel = R"(__global__ void twice(float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        out[i] = 2 * in[i];
    }
}
)";

/// The scene's own folder, or else the current one, or else the user's home.
fs::path working_folder(const App& app) {
    std::error_code ignored;
    for (const fs::path& folder :
         {app.document.path().parent_path(), fs::current_path(ignored), fs::path(environment("HOME"))}) {
        if (::access(folder.c_str(), W_OK) == 0) return folder;
    }
    return fs::temp_directory_path();
}

}  // namespace

fs::path unused_file(const App& app, std::string_view stem, std::string_view extension) {
    for (int number = 1;; ++number) {
        const fs::path path = working_folder(app) / fmt::format("{}-{}.{}", stem, number, extension);
        if (std::error_code ignored; !fs::exists(path, ignored)) return path;
    }
}

void replace_scene(App& app, scene::Scene scene, fs::path path, bool saved, const std::function<void(App&)>& then) {
    leave_work(app, [scene = std::move(scene), path = std::move(path), saved, then](App& a) {
        a.document.open(scene, path, saved);
        begin_work(a);
        then(a);
    });
}

void open(App& app, const std::string& name) {
    scene::Scene scene = native::open_without_proposal(name);
    fs::path path = native::save_path_for(name, scene);
    replace_scene(app, std::move(scene), std::move(path), true, [name](App& a) {
        start_lesson(a, native::names_lesson(name));
        welcome_code(a);
    });
}

void welcome_code(App& app) {
    if (!scene::awaits_proposal(app.scene())) return;
    app.editor.open = true;
    if (guess::is_whole_program(app.scene().code)) offer_run(app);
}

void new_kernel(App& app) {
    replace_scene(app, scene::bare_scene(starter_kernel, {}), {}, true, [](App& a) { go_to_line(a, 0); });
}

void paste_kernel(App& app) {
    const char* clipboard = ImGui::GetClipboardText();
    std::string code = utf8_text(clipboard != nullptr ? clipboard : "");
    if (code.find("__global__") == std::string::npos)
        throw BadInput("The clipboard holds no kernel: there is no __global__ in it.");
    replace_scene(app, scene::bare_scene(std::move(code), {}), {}, false, welcome_code);
}

void ask_open(App& app) { app.open_dialog(Dialog::Open, (working_folder(app) / "").string()); }

void save(App& app) { app.document.path().empty() ? ask_save_as(app) : save_as(app, app.document.path()); }

void ask_save_as(App& app) {
    const fs::path& own = app.document.path();
    const bool only_code = app.scene().proposed || scene::awaits_proposal(app.scene());
    const fs::path fresh = only_code && app.document.deck().pins.empty() ? unused_file(app, "kernel", "cu")
                                                                         : unused_file(app, "class", "toml");
    app.open_dialog(Dialog::SaveAs, (own.empty() ? fresh : own).string());
}

void save_as(App& app, const fs::path& path) {
    app.document.hide_solution();
    const bool edited = app.document.has_unsaved_code();
    const fs::path source = app.document.code_path();
    app.document.save(path);
    if (extension_of(path) == scene_file::capture_extension) return app.tell("Saved " + path.string());
    const fs::path& code = app.document.code_path();
    const bool both = edited && !code.empty() && code != app.document.path();
    app.tell("Saved " + app.document.path().string() + (both ? " and " + code.filename().string() : ""));
    if (code.empty() && !source.empty() && app.document.has_unknown_encoding()) {
        app.tell(
            fmt::format("Saved {}. {} is not in UTF-8, so the copy of its code in the scene may have wrong letters. "
                        "{} itself is unchanged.",
                        app.document.path().string(), source.filename().string(), source.filename().string()),
            true);
    }
    if (!app.document.has_unsaved_class()) return;
    app.open_dialog(Dialog::SaveAs, fs::path(app.document.path()).replace_extension("toml").string());
    app.dialog.error = "The code is saved. The setup and the pins need a scene file.";
}

void ask_export(App& app) {
    const std::string& last = app.export_choice.file;
    app.open_dialog(Dialog::Export, last.empty() ? unused_file(app, "figure", "png").string() : last);
}

void ask_export_pins(App& app) {
    app.export_choice.steps = figure::Steps::Lesson;
    app.open_dialog(Dialog::Export, unused_file(app, "class", "pdf").string());
}

}  // namespace gridlens::ui
