#include "app/ui/panels/status_overlay.h"

#include <fmt/format.h>

namespace gridlens::ui {

void StatusOverlay::draw_message(const Rect& area, const std::string& text, bool is_error) {
    const picture::Theme& theme = ui_.theme;
    const float size = ui_.text_size(14), pad = ui_.px(10);
    const std::vector<picture::Run> runs = {{text, text.find('\n') != std::string::npos ? Font::Code : Font::Text,
                                             is_error ? picture::rgb(0xffffff) : theme.paper}};
    const float width = std::min(width_of(ui_.style, runs, size) + 1, area.width() - 6 * pad),
                left = area.centre().x - width / 2;
    picture::Drawing drawing;
    const float height = picture::flow(drawing, ui_.style, runs, size, {}, width),
                top = area.bottom - ui_.px(48) - height;
    const Rect card = Rect{left, top, left + width, top + height}.inset(-pad);
    drawing = {picture::Box{card, is_error ? theme.outside : theme.ink, {}, ui_.px(8)}};
    picture::flow(drawing, ui_.style, runs, size, {left, top}, width);
    ui_.paint(drawing);
}

// A panel that scrolls is a window of its own, and covers what its parent draws. So this one is a later window.
void StatusOverlay::draw(Rect area) {
    if (area.empty()) return;
    ImGui::SetCursorScreenPos({area.left, area.top});
    ImGui::BeginChild("status", {area.width(), area.height()}, ImGuiChildFlags_None,
                      ImGuiWindowFlags_NoInputs | ImGuiWindowFlags_NoScrollbar);
    draw_parts(area);
    ImGui::EndChild();
}

void StatusOverlay::draw_parts(const Rect& area) {
    const Task* const exporting = exporter_.task();
    auto progress = exporting != nullptr ? exporting->progress() : view_.live.progress();
    if (!progress) progress = view_.diagram.progress();
    if (progress) {
        Rect bar = Rect(area).cut_top(ui_.px(3));
        ui_.fill(bar, ui_.theme.highlight);
        ui_.fill(bar.cut_left(bar.width() * std::max(*progress, 0.02F)), ui_.theme.accent);
    }
    if (exporting != nullptr || !view_.settled()) ui_.wake_in(0.1);  // for the progress bar
    const double left = ui_.notices.latest().until - ImGui::GetTime();
    if (left > 0) {
        ui_.wake_in(left);
        draw_message(area, ui_.notices.latest().text, ui_.notices.latest().is_error);
    } else if (exporting != nullptr) {
        draw_message(area, fmt::format("Exporting… {:.0f}%. Esc cancels.", *progress * 100), false);
    } else if (progress && view_.follows_values()) {
        draw_message(area, fmt::format("Following the values… {:.0f}%. Esc cancels.", *progress * 100), false);
    }
}

}  // namespace gridlens::ui
