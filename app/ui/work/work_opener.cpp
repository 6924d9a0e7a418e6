#include "app/ui/work/work_opener.h"

#include <fmt/format.h>
#include <imgui.h>

#include "app/native/open.h"
#include "gpu/base/utf8.h"

namespace gridlens::ui {

namespace fs = std::filesystem;

constexpr const char* starter_kernel = R"(__global__ void twice(float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = 2 * in[i];
}
)";

void start_lesson(document::Document& document, const std::string& name) {
    const scene::Scene& scene = *document.scene();
    const std::vector<scene::Slide>& pins = document.deck().pins;
    const bool has_state =
        !native::names_lesson(name) && scene.deck.current != scene::Slide{.state = scene::initial_state(scene)};
    if (!has_state && !pins.empty() && scene::teaches(pins[0])) document.start_at_pin(0);
}

fs::path working_folder(const document::Document& document) {
    return document.path().empty() ? fs::current_path() : document.path().parent_path();
}

fs::path unused_file(const document::Document& document, std::string_view stem, std::string_view extension) {
    for (int number = 1;; ++number) {
        const fs::path path = working_folder(document) / fmt::format("{}-{}.{}", stem, number, extension);
        if (std::error_code ignored; !fs::exists(path, ignored)) return path;
    }
}

void WorkOpener::replace(scene::Scene scene, fs::path path, bool saved, const Action& then) {
    autosave_.leave([this, scene = std::move(scene), path = std::move(path), saved, then] {
        document_.open(scene, path, saved);
        autosave_.find_abandoned();
        opened_();
        then();
    });
}

void WorkOpener::open(const std::string& name) {
    scene::Scene scene = native::open_without_proposal(name);
    fs::path path = native::save_path_for(name, scene);
    replace(std::move(scene), std::move(path), true, [this, name] { start_lesson(document_, name); });
}

void WorkOpener::open_part(u32 number) {
    scene::Scene scene = native::open_without_proposal(document_.code_path(), {.part = number});
    scene.include_folders = document_.scene()->include_folders;
    scene.defines = document_.scene()->defines;
    replace(std::move(scene), document_.code_path(), true, [] {});
}

void WorkOpener::open_starter_kernel(const Action& then) {
    replace(scene::bare_scene(starter_kernel, {}), {}, true, then);
}

void WorkOpener::paste_kernel() {
    const char* clipboard = ImGui::GetClipboardText();
    std::string code = normalized_text(clipboard != nullptr ? clipboard : "");
    scene_file::refuse_python_kernels(code, "The clipboard's text");
    if (code.find("__global__") == std::string::npos)
        throw BadInput("The clipboard holds no kernel: there is no __global__ in it.");
    replace(scene::bare_scene(std::move(code), {}), {}, false, [] {});
}

void WorkOpener::restore_abandoned() {
    if (autosave_.abandoned().empty()) return;
    const fs::path file = autosave_.abandoned().front();
    autosave_.leave([this, file, work = document::Recovery::read(file)] {
        document_.restore(work);
        if (autosave_.write_copy()) document::Recovery::remove(file);
        autosave_.find_abandoned();
        opened_();
    });
}

}  // namespace gridlens::ui
