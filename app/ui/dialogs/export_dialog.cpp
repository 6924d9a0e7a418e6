#include "app/ui/dialogs/export_dialog.h"

#include <fmt/format.h>

namespace gridlens::ui {
namespace {

/// Call it before each item of a grid that is three items wide.
void place_in_grid(int item) {
    if (item % 3 != 0) ImGui::SameLine(ImGui::GetFontSize() * 8.5F * static_cast<float>(item % 3));
}

void figure_steps(figure::Steps& chosen) {
    using enum figure::Steps;
    constexpr std::array names = {"This state",    "Every pin",  "Every launch", "Every block",
                                  "Every barrier", "Every warp", "Every line"};
    for (int item = 0; const figure::Steps steps : {None, Lesson, Launch, Block, Barrier, Warp, Line}) {
        place_in_grid(item);
        if (ImGui::RadioButton(names.at(item++), chosen == steps)) chosen = steps;
    }
}

void figure_parts(figure::Parts& parts) {
    constexpr std::array names = {"Threads", "Memory", "Code", "Arithmetic", "Legend", "Caption"};
    int item = 0;
    for (bool* on : {&parts.threads, &parts.memory, &parts.code, &parts.arithmetic, &parts.legend, &parts.caption}) {
        place_in_grid(item);
        ImGui::Checkbox(names.at(item++), on);
    }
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

void figure_carry(Widgets& ui, figure::Carry& carry) {
    constexpr std::array names = {"Nothing", "What it shows", "What it needs", "Everything"};
    constexpr std::array meanings = {
        "A PNG or an SVG holds only the picture, and cannot be opened as a scene.",
        "A PNG or an SVG holds this state and the kernels that the picture shows.",
        "A PNG or an SVG holds this state, with any code and data that it needs.",
        "A PNG or an SVG holds all the code and data, and every pin, answer and solution."};
    ImGui::AlignTextToFramePadding();
    ImGui::TextUnformatted("Carry");
    for (std::size_t i = 0; i < names.size(); ++i) {
        const auto choice = static_cast<figure::Carry>(i);
        ImGui::SameLine();
        if (ImGui::RadioButton(fmt::format("{}##carry", names[i]).c_str(), carry == choice)) carry = choice;
    }
    ui.hint(meanings.at(static_cast<std::size_t>(carry)));
}

}  // namespace

void ExportDialog::open_for_pins() {
    steps_ = figure::Steps::Lesson;
    ask(unused_file(document_, "class", "pdf"));
}

void ExportDialog::draw() {
    ui_.heading("Export a figure");
    ui_.hint("End the name in .png, .svg or .pdf. Several pages make one PDF, or numbered files.");
    const bool entered = text_field();
    figure_steps(steps_);
    ImGui::Separator();
    figure_parts(exporter_.options.parts);
    ImGui::Separator();
    figure_shape(exporter_.options);
    ImGui::Separator();
    figure_carry(ui_, exporter_.options.carry);
    browse({".png", ".svg", ".pdf"}, 4, Access::Write);
    const bool exports = ImGui::Button("Export") || entered;
    ImGui::SameLine();
    if (ImGui::Button("Copy this state instead")) submit([&] { exporter_.copy(); });
    if (!exports) return;
    submit([&] {
        cairo::format_of(typed_path());
        confirm_replacing({typed_path(), native::FileKind::Figure}, native::scene_files(*document_.scene()));
        if (!code_.errors().empty()) throw BadInput("The code does not compile, so no figure is made.");
        exporter_.write(absolute(typed_path()), steps_);
        last_file_ = absolute(typed_path());
    });
}

}  // namespace gridlens::ui
