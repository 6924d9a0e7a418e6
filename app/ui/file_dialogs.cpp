// Open, Save as and Export: a path to type, over a list of the folder that it is in.
#include <fmt/format.h>

#include "app/cairo/export.h"
#include "app/run/lessons.h"
#include "app/scene/captured.h"
#include "app/scene_file/scene_file.h"
#include "app/ui/dialogs.h"
#include "app/ui/exports.h"
#include "app/ui/files.h"
#include "gpu/base/text.h"
#include "gpu/platform/files.h"
#include "gpu/platform/input_files.h"

namespace gridlens::ui {
namespace {

namespace fs = std::filesystem;

fs::path typed_path(const App& app) {
    const std::string text(trimmed(app.dialog.text));
    if (text.empty()) throw BadInput("Type a file's name.");
    return text.starts_with("~/") ? fs::path(environment("HOME")) / text.substr(2) : fs::path(text);
}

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

/// Choosing a folder goes into it, and choosing a file puts its name in the field. True for a file.
bool browse(App& app, const std::vector<std::string>& extensions, float rows) {
    std::error_code ignored;
    const fs::path typed = trimmed(app.dialog.text).empty() ? fs::path("./") : fs::absolute(typed_path(app), ignored);
    DialogState& dialog = app.dialog;
    if (std::exchange(dialog.folder, typed.parent_path()) != typed.parent_path())
        dialog.names = names_in(dialog.folder, extensions);
    bool chose_file = false;
    ImGui::BeginChild("files", {0, ImGui::GetTextLineHeightWithSpacing() * rows},
                      ImGuiChildFlags_Borders | ImGuiChildFlags_NavFlattened);
    ImGuiListClipper in_view;
    for (in_view.Begin(static_cast<int>(dialog.names.size())); in_view.Step();) {
        for (int row = in_view.DisplayStart; row < in_view.DisplayEnd; ++row) {
            const std::string& name = dialog.names[row];
            app.style().measure(name, picture::Font::Text);
            if (!ImGui::Selectable(name.c_str(), name == typed.filename(), ImGuiSelectableFlags_NoAutoClosePopups))
                continue;
            chose_file = !name.ends_with('/');
            const fs::path chosen = (dialog.folder / name).lexically_normal();
            dialog.text = (chose_file || dialog.kind == Dialog::Open ? chosen : chosen / typed.filename()).string();
        }
    }
    ImGui::EndChild();
    return chose_file;
}

/// Throws unless the rule for outputs allows the file. Even then it refuses once where the file exists, so that it
/// takes a second Enter to replace it.
void confirm_replacing(App& app, const native::OutputFile& output, const native::InputFiles& inputs) {
    const fs::path& path = output.path;
    std::error_code ignored;
    if (fs::is_directory(path, ignored))
        throw BadInput(fmt::format("{} is a folder: add a file's name.", path.string()));
    native::check_outputs({&output, 1}, inputs);
    if (!fs::exists(path, ignored)) return;
    if (std::exchange(app.dialog.confirmed, path.string()) == path.string()) return;
    throw BadInput(fmt::format("{} exists. Press Enter again to replace it.", path.filename().string()));
}

/// The value of DialogState::confirmed once the user has been told that the file holds other work.
std::string replacing_work_in(const fs::path& path) { return "work in " + path.string(); }

fs::path typed_save_path(const App& app) {
    fs::path path = typed_path(app);
    if (path.has_filename() && !path.has_extension()) path += ".toml";
    return path;
}

/// Saving may write the work's own scene file and its own source. Other work is replaced only by `replace_work`.
void save_typed(App& app, bool replace_work) {
    using enum native::FileKind;
    const fs::path path = typed_save_path(app);
    const auto kind = scene_file::is_cuda_source(path)                      ? Source
                      : extension_of(path) == scene_file::capture_extension ? Capture
                                                                            : Scene;
    const fs::path& own = kind == Source ? app.document.code_path() : app.document.path();
    const bool is_own =
        kind != Capture && is_same_file(path, own) && scene_file::is_cuda_source(own) == (kind == Source);
    try {
        if (!is_own) confirm_replacing(app, {path, kind}, native::header_files(app.scene()));
    } catch (const native::ReplacesWork&) {
        app.dialog.confirmed = replacing_work_in(path);
        if (!replace_work) throw;
    }
    save_as(app, path);
}

void figure_shape(figure::Options& options) {
    const auto shape = [&](const char* name, bool on, u32 across, u32 down, bool tight) {
        if (ImGui::RadioButton(name, on))
            std::tie(options.height, options.tight) = std::pair(options.width * down / across, tight);
        ImGui::SameLine();
    };
    shape("16:9", !options.tight && options.width * 9 / 16 == options.height, 16, 9, false);
    shape("4:3", !options.tight && options.width * 3 / 4 == options.height, 4, 3, false);
    shape("Tight", options.tight, 16, 9, true);
    const u32 old_width = options.width;
    const auto side = [](const char* name, u32& value) {
        ImGui::SetNextItemWidth(ImGui::GetFontSize() * 3.6F);
        u32 typed = value;
        ImGui::InputScalar(name, ImGuiDataType_U32, &typed);
        if (ImGui::IsItemDeactivatedAfterEdit()) value = std::clamp(typed, 1U, figure::largest_side);
    };
    side("×##width", options.width);
    options.height = std::clamp(options.height * options.width / old_width, 1U, figure::largest_side);
    ImGui::SameLine();
    side("px##height", options.height);
    ImGui::Checkbox("Transparent", &options.transparent);
}

void figure_parts(figure::Parts& parts) {
    int drawn = 0;
    for (const auto& [name, on] : {std::pair("Threads", &parts.threads),
                                   {"Memory", &parts.memory},
                                   {"Code", &parts.code},
                                   {"Arithmetic", &parts.arithmetic},
                                   {"Legend", &parts.legend},
                                   {"Caption", &parts.caption}}) {
        if (drawn % 3 != 0) ImGui::SameLine(ImGui::GetFontSize() * 8.5F * static_cast<float>(drawn % 3));
        ImGui::Checkbox(name, on);
        ++drawn;
    }
}

void figure_carry(App& app, figure::Carry& carry) {
    using enum figure::Carry;
    struct Choice {
        figure::Carry carry;
        const char *name, *meaning;
    };
    constexpr std::array<Choice, 4> choices = {
        {{None, "Nothing", "A PNG or an SVG holds only the picture, and cannot be opened as a scene."},
         {Shown, "What it shows", "A PNG or an SVG holds this state and the kernels that the picture shows."},
         {State, "What it needs", "A PNG or an SVG holds this state, with any code and data that it needs."},
         {All, "Everything", "A PNG or an SVG holds all the code and data, and every pin, answer and solution."}}};
    ImGui::AlignTextToFramePadding();
    ImGui::TextUnformatted("Carry");
    for (const Choice& choice : choices) {
        ImGui::SameLine();
        if (ImGui::RadioButton(fmt::format("{}##carry", choice.name).c_str(), carry == choice.carry))
            carry = choice.carry;
    }
    hint(app, choices.at(static_cast<std::size_t>(carry)).meaning);
}

}  // namespace

void open_dialog_body(App& app) {
    heading(app, "Open");
    hint(app, "A .cu file, a scene, a capture, or a figure that Gridlens made. You can also drop one on the window.");
    const bool entered = text_field(app);
    const bool chosen = browse(app, {".cu", ".cuh", ".toml", ".glcap", ".png", ".svg"}, 10);
    if (!ImGui::Button("Open") && !chosen && !entered) return;
    submit(app, [&] {
        const fs::path path = typed_path(app);
        if (std::error_code ignored; fs::is_directory(path, ignored)) {
            app.dialog.text = (path / "").string();
            throw BadInput("That is a folder: choose a file in it.");
        }
        open(app, path.string());
    });
}

void save_dialog_body(App& app) {
    heading(app, "Save as");
    hint(app,
         "A .toml file keeps the code, setup and pins; a .cu file, only the code; a .glcap file, the run of a whole "
         "program.");
    const bool entered = text_field(app);
    browse(app, {".toml", ".cu", ".glcap"}, 8);
    const bool saves = ImGui::Button("Save") || entered;
    bool replaces = false;
    if (!trimmed(app.dialog.text).empty() && app.dialog.confirmed == replacing_work_in(typed_save_path(app))) {
        ImGui::SameLine();
        replaces = ImGui::Button("Replace it, and lose what it holds");
    }
    if (saves || replaces) submit(app, [&] { save_typed(app, replaces); });
}

void export_dialog_body(App& app) {
    ExportChoice& choice = app.export_choice;
    heading(app, "Export a figure");
    hint(app, "End the name in .png, .svg or .pdf. Several pages make one PDF, or numbered files.");
    const bool entered = text_field(app);
    using enum figure::Steps;
    int drawn = 0;
    for (const auto& [name, steps] : {std::pair("This state", None),
                                      {"Every pin", Lesson},
                                      {"Every launch", Launch},
                                      {"Every block", Block},
                                      {"Every warp", Warp},
                                      {"Every line", Line}}) {
        if (drawn % 3 != 0) ImGui::SameLine(ImGui::GetFontSize() * 8.5F * static_cast<float>(drawn % 3));
        if (ImGui::RadioButton(name, choice.steps == steps)) choice.steps = steps;
        ++drawn;
    }
    ImGui::Separator();
    figure_parts(choice.options.parts);
    ImGui::Separator();
    figure_shape(choice.options);
    ImGui::Separator();
    figure_carry(app, choice.options.carry);
    browse(app, {".png", ".svg", ".pdf"}, 4);
    const bool exports = ImGui::Button("Export") || entered;
    ImGui::SameLine();
    if (ImGui::Button("Copy this state instead")) submit(app, [&] { copy_figure(app); });
    if (!exports) return;
    submit(app, [&] {
        cairo::format_of(typed_path(app));
        confirm_replacing(app, {typed_path(app), native::FileKind::Figure}, native::scene_files(app.scene()));
        start_export(app, fs::absolute(typed_path(app)));
    });
}

}  // namespace gridlens::ui
