#include "app/ui/dialogs/export_dialog.h"

#include <fmt/format.h>
#include <imgui_stdlib.h>

#include "app/page_file/export.h"
#include "app/ui/dialogs/page_choices.h"
#include "gpu/base/text.h"

namespace gridlens::ui {
namespace {

/// Call it before each item of a grid that is three items wide.
void place_in_grid(int item) {
    if (item % 3 != 0) ImGui::SameLine(ImGui::GetFontSize() * 8.5F * static_cast<float>(item % 3));
}

void number_field(const char* label, float& value, float least, float most) {
    ImGui::SetNextItemWidth(ImGui::GetFontSize() * 2.6F);
    float typed = value;
    ImGui::InputFloat(label, &typed, 0, 0, "%g");
    if (ImGui::IsItemDeactivatedAfterEdit() && std::isfinite(typed)) value = std::clamp(typed, least, most);
}

void figure_parts(Exporter& exporter) {
    figure::Parts& parts = exporter.options.parts;
    constexpr std::array names = {"Threads", "Memory", "Code", "Arithmetic", "Legend", "Caption"};
    int item = 0;
    for (bool* on : {&parts.threads, &parts.memory, &parts.code, &parts.arithmetic, &parts.legend, &parts.caption}) {
        place_in_grid(item);
        ImGui::BeginDisabled(exporter.bare && on != &parts.threads && on != &parts.memory);
        ImGui::Checkbox(names.at(item++), on);
        ImGui::EndDisabled();
    }
    if (ImGui::Checkbox("Bare picture", &exporter.bare)) exporter.options.tight = exporter.bare;
    place_in_grid(1);
    ImGui::Checkbox("Shrink the text until every part fits", &parts.named);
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
}

void figure_look(figure::Options& options) {
    number_field("pt text", options.points, figure::fewest_points, figure::most_points);
    place_in_grid(1);
    ImGui::Checkbox("Transparent", &options.transparent);
    place_in_grid(2);
    ImGui::Checkbox("Editable SVG text", &options.editable_text);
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

void ExportDialog::open() {
    previewed_.reset();
    page_ = {};
    ask(last_file_.empty() ? unused_file(document_, "figure", "png") : last_file_);
}

void ExportDialog::open_for_pins() {
    previewed_.reset();
    page_ = {};
    steps_ = figure::Steps::Lesson;
    slider_ = range_ = "";
    ask(unused_file(document_, "class", "pdf"));
}

void ExportDialog::choose_pages() {
    using enum figure::Steps;
    constexpr std::array names = {"This state",    "Every pin",  "Every launch", "Every block",
                                  "Every barrier", "Every warp", "Every line"};
    const std::vector<std::string> sliders = scene::value_names(*document_.scene());
    if (std::ranges::count(sliders, slider_) == 0) slider_.clear();
    int item = 0;
    for (const figure::Steps steps : {None, Lesson, Launch, Block, Barrier, Warp, Line}) {
        place_in_grid(item);
        if (ImGui::RadioButton(names.at(item++), steps_ == steps && slider_.empty()))
            std::tie(steps_, slider_) = std::pair(steps, "");
    }
    place_in_grid(item);
    ImGui::BeginDisabled(sliders.empty());
    if (ImGui::RadioButton("Every value of a slider", !slider_.empty()))
        std::tie(steps_, slider_) = std::pair(None, sliders.at(0));
    ImGui::EndDisabled();

    const float field = ImGui::GetFontSize() * 5;
    ImGui::BeginDisabled(steps_ == None && slider_.empty());
    ImGui::SetNextItemWidth(field);
    if (slider_.empty()) {
        ImGui::InputTextWithHint("Pages", "all, or 3..10", &range_);
    } else {
        if (ImGui::BeginCombo("##slider", slider_.c_str())) {
            for (const std::string& name : sliders) {
                if (ImGui::Selectable(name.c_str(), name == slider_)) slider_ = name;
            }
            ImGui::EndCombo();
        }
        ImGui::SameLine();
        ImGui::SetNextItemWidth(field * 1.6F);
        ImGui::InputTextWithHint("Values", "all, or 1..8, 16, 32", &values_);
    }
    place_in_grid(2);
    number_field("s a page in a GIF", exporter_.options.seconds, figure::fewest_seconds, figure::most_seconds);
    ImGui::EndDisabled();
}

figure::Sequence ExportDialog::sequence() const {
    if (!slider_.empty()) {
        const std::string values = trimmed(values_).empty() ? "" : '=' + values_;
        return figure::slider_sequence(*document_.scene(), document_.deck().current.state.setup, slider_ + values);
    }
    figure::Sequence pages = steps_;
    if (!pages.is_single() && !trimmed(range_).empty()) figure::keep_range(pages, range_);
    return pages;
}

void ExportDialog::draw_preview() {
    const Point corner = point_of(ImGui::GetCursorScreenPos());
    const float width = std::max(std::floor(ImGui::GetContentRegionAvail().x), 16.0F),
                height = std::floor(width * 9 / 16);
    const float density = ImGui::GetIO().DisplayFramebufferScale.x;
    const std::pair wanted(exporter_.look(), static_cast<u32>(width * density));
    if (previewed_ != wanted) {
        std::optional<cairo::Preview> made;
        preview_problem_ = ui_.notices.failure_of(
            [&] { made = exporter_.preview(wanted.second, static_cast<u32>(height * density)); });
        if (made || !preview_problem_.empty()) previewed_ = wanted;
        texture_ = made ? render::make_texture(render::pixel_format, made->width, made->height, made->pixels.data())
                        : render::GlObject();
        if (made) preview_ = {made->width, made->height, {}, made->points};
    }
    const Rect room = {corner.x, corner.y, corner.x + width, corner.y + height};
    ui_.fill(room, ui_.theme.idle);
    if (texture_.name() != 0) {
        const Point size = {static_cast<float>(preview_.width) / density,
                            static_cast<float>(preview_.height) / density};
        const Point at = {std::round(room.centre().x - size.x / 2), std::round(room.centre().y - size.y / 2)};
        ImGui::GetWindowDrawList()->AddImage(ImTextureID{texture_.name()}, im(at), {at.x + size.x, at.y + size.y});
    }
    ui_.fill(room, {}, 0, ui_.theme.frame);
    ImGui::Dummy({width, height});
    ui_.hint(!preview_problem_.empty() ? preview_problem_
             : texture_.name() == 0 ? "The preview waits for the picture."
                                    : fmt::format("The state on the screen, with words of {:g} pt.", preview_.points));
}

bool ExportDialog::choose_kind() {
    std::filesystem::path path = trimmed(text_);
    const bool is_page = page_file::names_page(path);
    const auto offer = [&](const char* name, bool is_chosen, const char* extension) {
        if (!ImGui::RadioButton(name, is_chosen) || is_chosen) return;
        text_ = (path.has_filename() ? path : path / "class").replace_extension(extension).string();
        error_.clear();
    };
    offer("A figure", !is_page, "png");
    ImGui::SameLine();
    offer("A page for a browser", is_page, "html");
    return is_page;
}

void ExportDialog::draw_page(bool entered) {
    ui_.hint("One HTML file runs this scene on any computer, with its sliders and its pins. It needs no network.");
    draw_page_choices(ui_, *document_.scene(), document_.deck(), page_);
    if (const std::string_view notice = page_file::viewer_notice(); !notice.empty()) ui_.hint(std::string(notice));
    browse({".html", ".htm"}, 6, Access::Write);
    if (!ImGui::Button("Export") && !entered) return;
    submit([&] {
        confirm_replacing({typed_path(), native::FileKind::Page}, native::scene_files(*document_.scene()));
        exporter_.write_page(absolute(typed_path()), page_);
        last_file_ = absolute(typed_path());
    });
}

void ExportDialog::draw() {
    ui_.heading("Export");
    const bool entered = text_field();
    if (choose_kind()) return draw_page(entered);
    ui_.hint(
        "End the name in .png, .svg, .pdf or .gif. Several pages make one PDF, one animated GIF, or numbered files.");
    // In a narrow window, the preview goes under the choices.
    const float choices_width = ImGui::GetFontSize() * 27;
    const bool beside = ImGui::GetContentRegionAvail().x > choices_width * 1.5F;
    ImGui::BeginChild("choices", {beside ? choices_width : 0, 0},
                      ImGuiChildFlags_AutoResizeY | ImGuiChildFlags_NavFlattened);
    choose_pages();
    ImGui::Separator();
    figure_parts(exporter_);
    ImGui::Separator();
    figure_shape(exporter_.options);
    figure_look(exporter_.options);
    ImGui::EndChild();
    if (beside) ImGui::SameLine();
    ImGui::BeginGroup();
    draw_preview();
    ImGui::EndGroup();
    figure_carry(ui_, exporter_.options.carry);
    browse({".png", ".svg", ".pdf", ".gif"}, 3, Access::Write);
    const bool exports = ImGui::Button("Export") || entered;
    ImGui::SameLine();
    if (ImGui::Button("Copy this state instead")) submit([&] { exporter_.copy(); });
    if (!exports) return;
    submit([&] {
        cairo::format_of(typed_path());
        confirm_replacing({typed_path(), native::FileKind::Figure}, native::scene_files(*document_.scene()));
        if (!code_.errors().empty()) throw BadInput("The code does not compile, so no figure is made.");
        exporter_.write(absolute(typed_path()), sequence());
        last_file_ = absolute(typed_path());
    });
}

}  // namespace gridlens::ui
