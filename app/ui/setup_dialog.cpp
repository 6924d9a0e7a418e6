#include "app/ui/setup_dialog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <imgui_stdlib.h>

#include "app/native/tools.h"
#include "app/ui/dialogs.h"

namespace gridlens::ui {
namespace {

using guess::Compiled;
using guess::Kernel;
using SetupPart = guess::SetupProblem::Part;

/// Fields side by side. Widths are in multiples of the font's size.
class SetupForm {
public:
    SetupForm(App& app, SetupDialog& dialog, const Compiled* compiled)
        : app_(app), dialog_(dialog), draft_(dialog.draft), compiled_(compiled) {}

    void sliders() {
        ImGui::AlignTextToFramePadding();
        heading(app_, "Sliders");
        titles({{"Name", 5.5F}, {"Starts at", 4.5F}, {"From", 3.5F}, {"To", 5.5F}});
        rows(SetupPart::Slider, draft_.sliders, [&](scene::SliderDraft& slider, std::size_t) {
            name(slider.name);
            number("value", slider.value, 4.5F);
            number("min", slider.min, 3.5F);
            number("max", slider.max, 5.5F);
        });
        if (ImGui::Button("Add a slider"))
            draft_.sliders.push_back({guess::unused_name(draft_, app_.scene(), "n"), 16});
    }

    void buffers() {
        ImGui::AlignTextToFramePadding();
        heading(app_, "Buffers");
        titles({{"Name", 5.5F}, {"Shape, such as rows, cols", 12}, {"Starts as", 6}, {"Guessed", 4}});
        rows(SetupPart::Buffer, draft_.buffers, [&](scene::BufferDraft& buffer, std::size_t) {
            name(buffer.name);
            if (list("shape", buffer.shape, 12)) buffer.guessed = false;
            auto fill = static_cast<int>(buffer.fill);
            ImGui::SetNextItemWidth(em(6));
            if (ImGui::Combo("##fill", &fill, "unset\0zeros\0ones\0index\0random\0"))
                buffer.fill = static_cast<Fill>(fill);
            ImGui::SameLine();
            const float left = ImGui::GetCursorPosX();
            ImGui::Checkbox("##guessed", &buffer.guessed);
            ImGui::SetItemTooltip("A guessed size grows to hold the kernel's accesses, and is never at fault.");
            next_at(left + em(3));
        });
        if (ImGui::Button("Add a buffer"))
            draft_.buffers.push_back({guess::unused_name(draft_, app_.scene(), "data"), {"64"}, Fill::Index});
    }

    void launches() {
        heading(app_, "Launches");
        rows(SetupPart::Launch, draft_.launches, [&](scene::LaunchDraft& launch, std::size_t row) {
            if (row > 0) ImGui::Separator();
            ImGui::BeginGroup();
            titles({{"Kernel", 10}, {"Grid: x, y, z", 26}, {"Block: x, y, z", 7}, {"Shared bytes", 8}});
            kernel_menu("##kernel", launch.kernel, row);
            ImGui::SameLine();
            list("grid", launch.grid, 26);
            list("block", launch.block, 7);
            text("shared", launch.shared, 8);
            ImGui::NewLine();
            arguments(launch);
            ImGui::EndGroup();
            ImGui::SameLine();
            ImGui::SetCursorPosY(ImGui::GetCursorPosY() + ImGui::GetTextLineHeightWithSpacing());
        });
        if (draft_.launches.empty()) complain(SetupPart::Launch, 0);
        kernel_menu("##add", "Add a launch", draft_.launches.size());
    }

private:
    static float em(float count) { return ImGui::GetFontSize() * count; }

    static void next_at(float x) {
        ImGui::SameLine();
        ImGui::SetCursorPosX(std::max(x, ImGui::GetCursorPosX()));
    }

    void muted(const std::string& words) {
        app_.style().measure(words, picture::Font::Text);
        ImGui::TextColored(ImColor(im(app_.style().theme.muted)), "%s", words.c_str());
    }

    void titles(std::initializer_list<std::pair<const char*, float>> columns) {
        float x = ImGui::GetCursorPosX();
        for (const auto& [title, width] : columns) {
            if (title != columns.begin()->first) next_at(x);
            muted(title);
            x += em(width) + ImGui::GetStyle().ItemSpacing.x;
        }
    }

    /// What follows a field stands beside it.
    bool text(const char* id, std::string& value, float width) {
        app_.style().measure(value, picture::Font::Text);
        ImGui::SetNextItemWidth(em(width));
        ImGui::PushID(id);
        const bool edited = ImGui::InputText("##text", &value);
        ImGui::PopID();
        ImGui::SameLine();
        return edited;
    }

    bool list(const char* id, std::vector<std::string>& expressions, float width) {
        std::string joined = fmt::format("{}", fmt::join(expressions, ", "));
        const bool edited = text(id, joined, width);
        if (edited) expressions = scene::split_expressions(joined);
        return edited;
    }

    static void number(const char* id, i64& value, float width) {
        ImGui::SetNextItemWidth(em(width));
        ImGui::InputScalar(fmt::format("##{}", id).c_str(), ImGuiDataType_S64, &value);
        ImGui::SameLine();
    }

    /// Expressions follow a name as it is typed, wherever it is one that nothing else has.
    void name(std::string& value) {
        std::string typed = value;
        const bool edited = text("name", typed, 5.5F);
        if (ImGui::IsItemActivated()) dialog_.old_name = value;
        if (!edited) return;
        if (source::is_name(typed) && guess::unused_name(draft_, app_.scene(), typed) == typed &&
            !source::is_one_of(typed, {"min", "max"}))
            guess::follow_rename(draft_, std::exchange(dialog_.old_name, typed), typed);
        value = typed;
    }

    void complain(SetupPart part, std::size_t row) {
        const auto& problem = dialog_.problem;
        if (!problem || problem->part != part || problem->row != row) return;
        // A caret under the fault would not line up in this font.
        const std::string first_line = problem->text.substr(0, problem->text.find('\n'));
        wrapped(app_, first_line, app_.style().theme.bad);
    }

    template <class Row, class Draw>
    void rows(SetupPart part, std::vector<Row>& list, const Draw& draw) {
        std::optional<i64> removed;
        ImGui::PushID(static_cast<int>(part));
        for (std::size_t row = 0; row < list.size(); ++row) {
            ImGui::PushID(static_cast<int>(row));
            draw(list[row], row);
            if (ImGui::Button("×")) removed = row;
            ImGui::SetItemTooltip("Remove it");
            complain(part, row);
            ImGui::PopID();
        }
        ImGui::PopID();
        if (removed) list.erase(list.begin() + *removed);
    }

    void kernel_menu(const char* id, const std::string& shown, std::size_t place) {
        ImGui::SetNextItemWidth(em(10));
        if (!ImGui::BeginCombo(id, shown.c_str())) return;
        if (compiled_ == nullptr) muted("The code has not compiled.");
        for (const Kernel& kernel : compiled_ != nullptr ? std::span(compiled_->kernels) : std::span<const Kernel>()) {
            if (!ImGui::Selectable(kernel.name.c_str(), kernel.name == shown) || kernel.name == shown) continue;
            dialog_.proposing = std::make_unique<Task>(
                dialog_.worker,
                [draft = draft_, place, kernel, scene = dialog_.scene, compiled = *compiled_](Control& control) {
                    return std::make_shared<const scene::Draft>(
                        guess::with_launch(draft, place, kernel, *scene, compiled, control));
                });
        }
        ImGui::EndCombo();
    }

    void arguments(scene::LaunchDraft& launch) {
        std::vector<std::string> labels;
        for (const Kernel& kernel : compiled_ != nullptr ? std::span(compiled_->kernels) : std::span<const Kernel>()) {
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
                                          ImGui::CalcTextSize(launch.arguments[i].c_str()).x + em(1.5F));
            const float width = std::clamp(widest / em(1), 5.5F, 30.0F);
            if (at.x + em(width) > start.x + em(53)) at = {start.x, ImGui::GetCursorPosY()};
            ImGui::SetCursorPos(at);
            at.x += em(width) + ImGui::GetStyle().ItemSpacing.x;
            ImGui::BeginGroup();
            muted(labels[i]);
            text(std::to_string(i).c_str(), launch.arguments[i], width);
            ImGui::EndGroup();
        }
    }

    App& app_;
    SetupDialog& dialog_;
    scene::Draft& draft_;
    const Compiled* compiled_;  ///< null until the code has compiled
};

/// Catches up with the document and the worker. Gives the code's kernels, once they are known.
const Compiled* follow_setup(App& app, SetupDialog& dialog) {
    if (dialog.scene != app.document.scene()) {
        dialog.scene = app.document.scene();
        const scene::Draft now = scene::draft_of(*dialog.scene);
        if (now != std::exchange(dialog.original, now)) dialog.draft = now;
        dialog.proposing.reset();
        dialog.judged.reset();
    }
    dialog.kernels.want(dialog.scene, dialog.worker, [scene = dialog.scene](Control& control) {
        return std::make_shared<const Compiled>(guess::compile_kernels(*scene, native::tools().compiler, control));
    });
    if (dialog.proposing && dialog.proposing->wait({})) {
        app.dialog.error = dialog.proposing->error();
        if (const auto draft = dialog.proposing->value()) dialog.draft = *static_cast<const scene::Draft*>(draft.get());
        dialog.proposing.reset();
    }
    const Compiled* compiled = dialog.kernels.has(dialog.scene) ? dialog.kernels.answer()->value.get() : nullptr;
    if (!dialog.judged || dialog.judged->first != dialog.draft || dialog.judged->second != compiled) {
        dialog.judged = {dialog.draft, compiled};
        dialog.problem =
            guess::problem_in(dialog.draft, *dialog.scene, compiled != nullptr ? compiled->program : nullptr);
    }
    return compiled;
}

}  // namespace

void setup_dialog_body(App& app, SetupDialog& dialog) {
    if (const std::string reason = app.scene().launch_list->no_setup_because(app.scene()); !reason.empty()) {
        heading(app, "Setup");
        return hint(app, reason);
    }
    SetupForm form(app, dialog, follow_setup(app, dialog));
    ImGui::AlignTextToFramePadding();
    heading(app, "Setup of");
    ImGui::SameLine();
    app.style().measure(dialog.draft.title, picture::Font::Text);
    ImGui::SetNextItemWidth(ImGui::GetFontSize() * 22);
    if (app.dialog.fresh) ImGui::SetKeyboardFocusHere();
    ImGui::InputText("##title", &dialog.draft.title);

    const float room = ImGui::GetIO().DisplaySize.y * 0.95F - 5 * ImGui::GetFrameHeightWithSpacing();
    ImGui::SetNextWindowSizeConstraints({0, 0}, {FLT_MAX, room});
    ImGui::BeginChild("form", {0, 0}, ImGuiChildFlags_AutoResizeY | ImGuiChildFlags_NavFlattened,
                      ImGuiWindowFlags_HorizontalScrollbar);
    ImGui::BeginDisabled(dialog.proposing != nullptr);
    const bool wide = ImGui::GetContentRegionAvail().x > ImGui::GetFontSize() * 56;
    if (ImGui::BeginTable("columns", wide ? 2 : 1)) {
        ImGui::TableSetupColumn("sliders", ImGuiTableColumnFlags_WidthStretch, 0.76F);
        ImGui::TableNextColumn();
        form.sliders();
        ImGui::TableNextColumn();
        form.buffers();
        ImGui::EndTable();
    }
    ImGui::Separator();
    form.launches();
    ImGui::EndDisabled();
    const float form_height = ImGui::GetCursorPosY();
    ImGui::EndChild();

    ImGui::Separator();
    ImGui::BeginDisabled(dialog.problem || dialog.proposing);
    const bool apply = ImGui::Button("Apply") || ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiKey_Enter);
    ImGui::EndDisabled();
    ImGui::SameLine();
    if (ImGui::Button("Revert")) dialog.draft = dialog.original;
    ImGui::SameLine();
    hint(app, dialog.problem ? "Put right what is marked in red. Closing this keeps what you have typed."
                             : "Sizes and arguments are C expressions over the sliders. Ctrl+Enter applies.");
    if (apply && !dialog.problem && !dialog.proposing) {
        submit(app, [&] {
            if (dialog.draft != dialog.original) app.document.revise(guess::with_setup(*dialog.scene, dialog.draft));
        });
    }
    const std::array heights = {form_height, ImGui::GetCursorPosY(), ImGui::GetWindowPos().y};
    if (std::exchange(dialog.heights, heights) != heights || dialog.judged.value().first != dialog.draft)
        app.wake_in(0);
}

}  // namespace gridlens::ui
