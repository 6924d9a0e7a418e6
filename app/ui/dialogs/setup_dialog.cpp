#include "app/ui/dialogs/setup_dialog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <imgui_stdlib.h>

#include "app/native/tools.h"
#include "app/scene_file/scene_file.h"
#include "gpu/source/tokens.h"

namespace gridlens::ui {
namespace {

using guess::Compiled;
using guess::KernelFacts;

// The form's fields stand side by side. Their widths are in multiples of the font's size.
float ems(float count) { return ImGui::GetFontSize() * count; }

void next_at(float x) {
    ImGui::SameLine();
    ImGui::SetCursorPosX(std::max(x, ImGui::GetCursorPosX()));
}

void muted_text(Widgets& ui, const std::string& words) {
    ui.load_glyphs(words);
    ImGui::TextColored(ImColor(im(ui.theme.muted)), "%s", words.c_str());
}

void column_titles(Widgets& ui, std::initializer_list<std::pair<const char*, float>> columns) {
    float x = ImGui::GetCursorPosX();
    for (const auto& [title, width] : columns) {
        if (title != columns.begin()->first) next_at(x);
        muted_text(ui, title);
        x += ems(width) + ImGui::GetStyle().ItemSpacing.x;
    }
}

bool form_field(Widgets& ui, const std::string& id, std::string& value, float width) {
    ui.load_glyphs(value);
    ImGui::SetNextItemWidth(ems(width));
    const bool edited = ImGui::InputText(("##" + id).c_str(), &value);
    ImGui::SameLine();
    return edited;
}

bool form_field(Widgets& ui, const std::string& id, std::vector<std::string>& expressions, float width) {
    std::string joined = fmt::format("{}", fmt::join(expressions, ", "));
    const bool edited = form_field(ui, id, joined, width);
    if (edited) expressions = scene::split_expressions(joined);
    return edited;
}

void number_field(const char* id, i64& value, float width) {
    ImGui::SetNextItemWidth(ems(width));
    ImGui::InputScalar(id, ImGuiDataType_S64, &value);
    ImGui::SameLine();
}

std::span<const KernelFacts> kernels_in(const Compiled* compiled) {
    return compiled != nullptr ? compiled->kernels : std::span<const KernelFacts>();
}

}  // namespace

void SetupDialog::complain(Part part, std::size_t row) {
    if (!problem_ || problem_->part != part || problem_->row != row) return;
    // A caret under the fault would not line up in this font.
    ui_.wrapped(problem_->text.substr(0, problem_->text.find('\n')), ui_.theme.bad);
}

template <class Row, class Draw>
void SetupDialog::draw_rows(Part part, std::vector<Row>& list, const Draw& draw_row,
                            const std::function<void(Row&)>& draw_below) {
    std::optional<i64> removed;
    ImGui::PushID(static_cast<int>(part));
    for (std::size_t row = 0; row < list.size(); ++row) {
        ImGui::PushID(static_cast<int>(row));
        const ImVec2 corner = ImGui::GetCursorScreenPos();
        draw_row(list[row], row);
        if (ImGui::Button("×")) removed = row;
        ImGui::SetItemTooltip("Remove it");
        if (draw_below) draw_below(list[row]);
        complain(part, row);
        const ImVec2 end = {corner.x + ImGui::GetContentRegionAvail().x, ImGui::GetCursorScreenPos().y};
        if (part == Part::Buffer && ImGui::IsMouseHoveringRect(corner, end)) pointed_buffer_ = row;
        ImGui::PopID();
    }
    ImGui::PopID();
    if (removed) list.erase(list.begin() + *removed);
}

void SetupDialog::kernel_menu(const char* id, const std::string& shown, std::size_t place) {
    ImGui::SetNextItemWidth(ems(10));
    if (!ImGui::BeginCombo(id, shown.c_str())) return;
    if (compiled_ == nullptr) muted_text(ui_, "The code has not compiled.");
    for (const KernelFacts& kernel : kernels_in(compiled_)) {
        if (!ImGui::Selectable(kernel.name.c_str(), kernel.name == shown) || kernel.name == shown) continue;
        proposing_ = std::make_unique<Future<scene::Draft>>(
            queue_, [draft = draft_, place, kernel, scene = scene_, compiled = *compiled_](Control& control) {
                return std::make_shared<const scene::Draft>(
                    guess::with_launch(draft, place, kernel, *scene, compiled, control));
            });
    }
    ImGui::EndCombo();
}

void SetupDialog::argument_fields(scene::LaunchDraft& launch) {
    std::vector<std::string> labels;
    for (const KernelFacts& kernel : kernels_in(compiled_)) {
        const bool likely = labels.empty() && guess::bare_name(kernel.name) == launch.kernel;
        if (kernel.name != launch.kernel && !likely) continue;
        labels = kernel.parameters;
        launch.arguments.resize(labels.size(), "0");
    }
    labels.resize(launch.arguments.size(), "Argument");
    const ImVec2 start = ImGui::GetCursorPos();
    ImVec2 at = start;
    for (std::size_t i = 0; i < labels.size(); ++i) {
        const float widest = std::max(ImGui::CalcTextSize(labels[i].c_str()).x,
                                      ImGui::CalcTextSize(launch.arguments[i].c_str()).x + ems(1.5F));
        const float width = std::clamp(widest / ems(1), 5.5F, 30.0F);
        if (at.x + ems(width) > start.x + ems(53)) at = {start.x, ImGui::GetCursorPosY()};
        ImGui::SetCursorPos(at);
        at.x += ems(width) + ImGui::GetStyle().ItemSpacing.x;
        ImGui::BeginGroup();
        muted_text(ui_, labels[i]);
        form_field(ui_, std::to_string(i), launch.arguments[i], width);
        ImGui::EndGroup();
    }
}

/// Expressions follow a name as it is typed, wherever it is one that nothing else has.
void SetupDialog::name_field(std::string& value) {
    std::string typed = value;
    const bool edited = form_field(ui_, "name", typed, 5.5F);
    if (ImGui::IsItemActivated()) old_name_ = value;
    if (!edited) return;
    if (source::is_name(typed) && guess::unused_name(draft_, *scene_, typed) == typed &&
        !source::is_one_of(typed, {"min", "max"}))
        guess::follow_rename(draft_, std::exchange(old_name_, typed), typed);
    value = typed;
}

void SetupDialog::draw_sliders() {
    ImGui::AlignTextToFramePadding();
    ui_.heading("Sliders");
    column_titles(ui_, {{"Name", 5.5F}, {"Starts at", 4.5F}, {"From", 3.5F}, {"To", 5.5F}, {"Constant", 4}});
    draw_rows(Part::Slider, draft_.sliders, [&](scene::SliderDraft& slider, std::size_t) {
        name_field(slider.name);
        number_field("##value", slider.value, 4.5F);
        number_field("##min", slider.min, 3.5F);
        number_field("##max", slider.max, 5.5F);
        const float left = ImGui::GetCursorPosX();
        ImGui::Checkbox("##constant", &slider.constant);
        ImGui::SetItemTooltip(
            "The slider sets the #define or the constant of its name, and the code is compiled again.");
        next_at(left + ems(2.6F));
    });
    if (ImGui::Button("Add a slider")) draft_.sliders.push_back({guess::unused_name(draft_, *scene_, "n"), 16});
}

void SetupDialog::fill_menu(scene::BufferDraft& buffer) {
    constexpr int list = scene::fill_words.size(), picture = list + 1;
    const int before = buffer.image ? picture : !buffer.values.empty() ? list : static_cast<int>(buffer.fill);
    int chosen = before;
    ImGui::SetNextItemWidth(ems(6));
    ImGui::Combo("##fill", &chosen, "unset\0zeros\0ones\0index\0random\0a list\0a picture\0");
    if (chosen == before) return;
    if (chosen == list) return set_fill(buffer, std::vector<std::string>{"1"});
    chosen == picture ? set_fill(buffer, scene::ImageFill()) : set_fill(buffer, static_cast<Fill>(chosen));
}

/// The line under a buffer that has a list or a picture.
void SetupDialog::fill_field(scene::BufferDraft& buffer) {
    if (buffer.values.empty() && !buffer.image) return;
    const float left = ImGui::GetCursorPosX(), gap = ImGui::GetStyle().ItemSpacing.x;
    ImGui::AlignTextToFramePadding();
    muted_text(ui_, buffer.image ? "File" : "Values");
    next_at(left + ems(5.5F) + gap);
    const float width = 16.5F + gap / ems(1);
    if (!buffer.image) {
        form_field(ui_, "values", buffer.values, width);
        ImGui::SetItemTooltip("Numbers with commas between them. A short list repeats.");
        return ImGui::NewLine();
    }
    if (std::string name = buffer.image->name; form_field(ui_, "picture", name, width)) {
        try {
            set_fill(buffer, scene_file::image_fill(name, document_.path().parent_path()));
        } catch (const Error& error) {
            buffer.image = {.name = name};
            picture_errors_[name] = error.what();
        }
    }
    ImGui::NewLine();
    if (buffer.image->image) return;
    const std::string& name = buffer.image->name;
    ui_.hint(name.empty() ? "Type the file's name, or drop the file on this row." : picture_errors_[name]);
}

void SetupDialog::take_picture(const std::filesystem::path& file) {
    if (pointed_buffer_.value_or(SIZE_MAX) >= draft_.buffers.size())
        throw BadInput("Drop the picture on a buffer's row.");
    set_fill(draft_.buffers[*pointed_buffer_], scene_file::image_fill(file, document_.path().parent_path()));
}

void SetupDialog::draw_buffers() {
    pointed_buffer_.reset();
    ImGui::AlignTextToFramePadding();
    ui_.heading("Buffers");
    column_titles(ui_, {{"Name", 5.5F}, {"Shape: rows, cols", 10.5F}, {"Starts as", 6}, {"Guessed", 4}});
    const auto draw_row = [&](scene::BufferDraft& buffer, std::size_t) {
        name_field(buffer.name);
        if (form_field(ui_, "shape", buffer.shape, 10.5F)) buffer.guessed = false;
        fill_menu(buffer);
        ImGui::SameLine();
        const float left = ImGui::GetCursorPosX();
        ImGui::Checkbox("##guessed", &buffer.guessed);
        ImGui::SetItemTooltip("A guessed size grows to hold the kernel's accesses, and is never at fault.");
        next_at(left + ems(2.6F));
    };
    draw_rows<scene::BufferDraft>(Part::Buffer, draft_.buffers, draw_row, [this](auto& buffer) { fill_field(buffer); });
    if (ImGui::Button("Add a buffer"))
        draft_.buffers.push_back({guess::unused_name(draft_, *scene_, "data"), {"64"}, Fill::Index});
}

void SetupDialog::draw_launches() {
    ui_.heading("Launches");
    draw_rows(Part::Launch, draft_.launches, [&](scene::LaunchDraft& launch, std::size_t row) {
        if (row > 0) ImGui::Separator();
        ImGui::BeginGroup();
        column_titles(ui_, {{"Kernel", 10}, {"Grid: x, y, z", 26}, {"Block: x, y, z", 7}, {"Shared bytes", 8}});
        kernel_menu("##kernel", launch.kernel, row);
        ImGui::SameLine();
        form_field(ui_, "grid", launch.grid, 26);
        form_field(ui_, "block", launch.block, 7);
        form_field(ui_, "shared", launch.shared, 8);
        ImGui::NewLine();
        argument_fields(launch);
        ImGui::EndGroup();
        ImGui::SameLine();
        ImGui::SetCursorPosY(ImGui::GetCursorPosY() + ImGui::GetTextLineHeightWithSpacing());
    });
    if (draft_.launches.empty()) complain(Part::Launch, 0);
    kernel_menu("##add", "Add a launch", draft_.launches.size());
}

void SetupDialog::follow_document() {
    if (scene_ != document_.scene()) {
        scene_ = document_.scene();
        const scene::Draft now = scene::draft_of(*scene_);
        if (now != std::exchange(original_, now)) draft_ = now;
        proposing_.reset();
        judged_.reset();
    }
    kernels_.want(scene_, queue_, [scene = scene_](Control& control) {
        return std::make_shared<const Compiled>(guess::compile_kernels(*scene, native::tools().compiler, control));
    });
    if (proposing_ && proposing_->wait({})) {
        error_ = proposing_->error();
        if (const auto draft = proposing_->value()) draft_ = *draft;
        proposing_.reset();
    }
    compiled_ = kernels_.has(scene_) ? kernels_.answer()->value.get() : nullptr;
    if (!judged_ || judged_->first != draft_ || judged_->second != compiled_) {
        judged_ = {draft_, compiled_};
        problem_ = guess::problem_in(draft_, *scene_, compiled_ != nullptr ? compiled_->program : nullptr);
    }
}

void SetupDialog::draw() {
    const std::string reason = document_.scene()->launch_list->no_setup_because(*document_.scene());
    if (!reason.empty()) {
        ui_.heading("Setup");
        return ui_.hint(reason);
    }
    follow_document();
    ImGui::AlignTextToFramePadding();
    ui_.heading("Setup of");
    ImGui::SameLine();
    ui_.load_glyphs(draft_.title);
    ImGui::SetNextItemWidth(ems(22));
    if (fresh_) ImGui::SetKeyboardFocusHere();
    ImGui::InputText("##title", &draft_.title);

    const float room = ImGui::GetIO().DisplaySize.y * 0.95F - 5 * ImGui::GetFrameHeightWithSpacing();
    ImGui::SetNextWindowSizeConstraints({0, 0}, {FLT_MAX, room});
    ImGui::BeginChild("form", {0, 0}, ImGuiChildFlags_AutoResizeY | ImGuiChildFlags_NavFlattened,
                      ImGuiWindowFlags_HorizontalScrollbar);
    ImGui::BeginDisabled(proposing_ != nullptr);
    const bool wide = ImGui::GetContentRegionAvail().x > ems(56);
    if (ImGui::BeginTable("columns", wide ? 2 : 1)) {
        ImGui::TableSetupColumn("sliders", ImGuiTableColumnFlags_WidthStretch, 0.88F);
        ImGui::TableNextColumn();
        draw_sliders();
        ImGui::TableNextColumn();
        draw_buffers();
        ImGui::EndTable();
    }
    ImGui::Separator();
    draw_launches();
    ImGui::EndDisabled();
    const float form_height = ImGui::GetCursorPosY();
    ImGui::EndChild();

    ImGui::Separator();
    ImGui::BeginDisabled(problem_ || proposing_);
    const bool apply = ImGui::Button("Apply") || ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiKey_Enter);
    ImGui::EndDisabled();
    ImGui::SameLine();
    if (ImGui::Button("Revert")) draft_ = original_;
    ImGui::SameLine();
    ui_.hint(problem_ ? "Put right what is marked in red. Closing this keeps what you have typed."
                      : "Sizes and arguments are C expressions over the sliders. Ctrl+Enter applies.");
    if (apply && !problem_ && !proposing_) {
        submit([&] {
            if (draft_ != original_) document_.revise(guess::with_setup(*scene_, draft_));
        });
    }
    const std::array heights = {form_height, ImGui::GetCursorPosY(), ImGui::GetWindowPos().y};
    if (std::exchange(heights_, heights) != heights || judged_.value().first != draft_) ui_.wake_in(0);
}

}  // namespace gridlens::ui
