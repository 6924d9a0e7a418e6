#include "app/ui/widgets/dialog.h"

#include <imgui_internal.h>
#include <imgui_stdlib.h>

namespace gridlens::ui {

/// In the top right corner, taking no room from the body.
bool DialogHost::close_button() {
    const ImVec2 start = ImGui::GetCursorScreenPos();
    const float side = ui_.whole_px(24), right = start.x + ImGui::GetContentRegionAvail().x;
    const float top = start.y - ui_.whole_px(5);
    const Rect rect = {right - side, top, right, top + side};
    const Hit hit = ui_.hit_area("close", rect, "Close (Esc)");
    if (hit.hovered) ui_.fill(rect, ui_.theme.highlight, ui_.px(5));
    ui_.label(rect, ui_.muted("×"), 20, Align::Centre);
    ImGui::SetCursorScreenPos(start);
    return hit.clicked;
}

void DialogHost::draw() {
    ImGuiIO& io = ImGui::GetIO();
    // Outside dialogs the arrows belong to the clicker.
    io.ConfigFlags &= ~ImGuiConfigFlags_NavEnableKeyboard;
    if (current_ == nullptr) return;
    io.ConfigFlags |= ImGuiConfigFlags_NavEnableKeyboard;
    Dialog& dialog = *current_;
    const char* const name = dialog.name_.c_str();
    const bool opening = !ImGui::IsPopupOpen(name);
    if (opening) ImGui::OpenPopup(name);
    const float width = std::min(ui_.px(dialog.width_), io.DisplaySize.x - 16);
    ImGui::SetNextWindowPos({io.DisplaySize.x / 2, io.DisplaySize.y * 0.48F}, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSizeConstraints({width, 0}, {width, io.DisplaySize.y * 0.95F});
    ImGui::SetNextWindowScroll({0, -1});  // or the focus on a wide item would scroll the dialog sideways
    constexpr auto flags = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize;
    if (!ImGui::BeginPopupModal(name, nullptr, flags)) return;
    dialog.fresh_ = opening || std::exchange(refocus_, false);
    ui_.targets.clear();  // what lies behind is out of reach
    bool closes = close_button();
    if (std::string failure = ui_.notices.failure_of([&] { dialog.draw(); }); !failure.empty()) {
        ui_.notices.warn(std::move(failure));
        closes = true;
    }
    if (!dialog.error_.empty()) ui_.wrapped(dialog.error_, ui_.theme.bad);
    const bool outside = !ImGui::GetCurrentWindow()->Rect().Contains(io.MousePos);
    const bool dismissed =
        ImGui::IsKeyPressed(ImGuiKey_Escape) || (ImGui::IsMouseClicked(ImGuiMouseButton_Left) && outside);
    // Esc, or a click beside the dialog, closes an open list first.
    const bool had_list = std::exchange(has_list_, GImGui->OpenPopupStack.Size > 1);
    if (closes || (dismissed && !opening && !had_list)) current_ = nullptr;
    if (!dialog.is_open()) ImGui::CloseCurrentPopup();
    if (!dialog.is_open() || dialog.fresh_ || refocus_) ui_.wake_in(0);
    ImGui::EndPopup();
}

void Dialog::show(std::string text, std::string error) {
    text_ = std::move(text);
    error_ = std::move(error);
    host_.current_ = this;
    host_.refocus_ = host_.has_list_ = false;
    host_.keyboard_.wait_for_focus();
    host_.opened_();
}

void Dialog::start_here() const {
    if (!fresh_) return;
    ImGui::SetKeyboardFocusHere();
    ImGui::SetNavCursorVisible(true);
}

bool Dialog::text_field() {
    if (fresh_) ImGui::SetKeyboardFocusHere();
    ui_.load_glyphs(text_);
    ImGui::SetNextItemWidth(-1);
    return ImGui::InputText("##text", &text_, ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
}

void Dialog::submit(const Action& action) {
    error_.clear();
    if (std::string failure = ui_.notices.failure_of(action); !failure.empty()) error_ = std::move(failure);
    host_.refocus_ = !error_.empty();
    if (error_.empty() && is_open()) close();  // the action may have opened another dialog
}

}  // namespace gridlens::ui
