#include "app/ui/editor/editor_panel.h"

#include "app/picture/code_card.h"
#include "gpu/base/text.h"

namespace gridlens::ui {
namespace {

/// Whether the splitter is being dragged.
bool splitter(Widgets& ui, const char* id, const Rect& rect, ImGuiMouseCursor cursor) {
    const Hit hit = ui.hit_area(id, rect);
    const bool dragged = hit.held || ImGui::IsItemDeactivated();  // on a slow frame, the move comes with the release
    if (!hit.hovered && !dragged) return false;
    ImGui::SetMouseCursor(cursor);
    ui.fill(rect, ui.theme.highlight);
    return dragged && ImGui::IsMousePosValid();
}

}  // namespace

picture::Run EditorPanel::status_text() const {
    const picture::Theme& theme = ui_.theme;
    const std::size_t errors = status_.errors().size();
    if (view_.live.running() && view_.live.progress()) return {"Running…", Font::Text, theme.muted};
    if (!status_.current() || (status_.proposing() && errors == 0)) return {"Compiling…", Font::Text, theme.muted};
    if (errors > 0) return {counted(errors, "error"), Font::TextBold, theme.bad};
    if (!status_.problem().empty()) return {"Cannot run", Font::TextBold, theme.bad};
    return {editor_.has_keyboard() ? "Esc leaves the editor" : "Click or F2 to type", Font::Text, theme.muted};
}

void EditorPanel::draw_heading(Rect area) {
    if (ui_.button_right(area, 6, "Close", "Close the editor (F2)")) editor_.show(false);
    if (ui_.button_right(area, 10, "New kernel", "Start from a small kernel (Ctrl+N)")) ui_.attempt(new_kernel_);
    const picture::Run status = status_text();
    const float width = ui_.text_width(status.text, status.font, 12) + ui_.px(8);
    ui_.label(area.cut_right(std::min(width, area.width() * 0.6F)), status, 12, Align::Right);
    const std::string name = document_.code_path().empty() ? "Code" : document_.code_path().filename().string();
    ui_.label(area, {name + (document_.has_unsaved_code() ? " *" : ""), Font::TextBold, ui_.theme.ink}, 13);
}

void EditorPanel::mark_run(LineMarks& marks) const {
    const run::Frame& frame = view_.frame();
    if (!frame.outcome || !status_.problem().empty()) return;
    const picture::Theme& theme = ui_.theme;
    const auto code = frame.outcome->source->code_as_run(*frame.outcome);
    if (!code) return;
    const editor::LineMap map(*code, editor_.buffer.text());
    marks[map.now(picture::marked_line(frame))].stepped = true;
    for (const u32 line : frame.outcome->source->switched_off_lines(*frame.outcome)) marks[map.now(line)].dim = true;
    if (frame.view.hidden) return;
    for (const auto& [line, threads] : frame.outcome->summary().line_threads)
        marks[map.now(line)].count = grouped(threads);
    for (const findings::Finding& finding : frame.outcome->verdict.findings) {
        LineMark& mark = marks[map.now(finding.line)];
        const bool error = finding.severity == findings::Severity::Error || mark.colour == theme.bad;
        mark.colour = error ? theme.bad : theme.warning;
        mark.wash = error ? theme.bad_wash : theme.warning_wash;
        mark.tip += (mark.tip.empty() ? "" : "\n") + picture::without_backticks(finding.title);
    }
}

LineMarks EditorPanel::line_marks() const {
    LineMarks marks;
    mark_run(marks);
    for (const u32 line : document_.scene()->set_aside) marks[line] = {.dim = true, .count = "set aside"};
    const std::vector<u32> lines = status_.error_lines();
    for (std::size_t i = 0; i < lines.size(); ++i) {
        LineMark& mark = marks[lines[i]];
        mark.colour = ui_.theme.bad;
        mark.wash = ui_.theme.bad_wash;
        mark.underlined = true;
        mark.tip += (mark.tip.empty() ? "" : "\n") + status_.errors()[i].text;
    }
    marks.erase(0);
    return marks;
}

Rect EditorPanel::draw(Rect& area, bool behind_dialog) {
    const float window = ImGui::GetIO().DisplaySize.x, pad = ui_.whole_px(11);
    const Point mouse = point_of(ImGui::GetIO().MousePos);
    const float widest = std::max(area.width() - ui_.px(330), area.width() / 2);
    Rect column = area.cut_right(std::round(std::min(std::max(window * width_share_, ui_.px(300)), widest)));
    const Rect whole = column;
    ui_.fill(column, ui_.theme.panel);

    // Short code leaves its room to the findings. The text grows five lines at a time, so that they seldom move.
    const float lines = std::floor(static_cast<float>(editor_.buffer.line_count()) / 5) * 5 + 6;
    const float needed = std::min(ui_.px(66) + lines * ui_.text_size(13) * 1.5F, column.height() * 0.62F);
    Rect pane = column.cut_top(std::round(height_share_ ? column.height() * *height_share_ : needed));
    if (splitter(ui_, "editor width", pane.cut_left(pad), ImGuiMouseCursor_ResizeEW))
        width_share_ = std::clamp((window - mouse.x + pad / 2) / window, 0.1F, 0.9F);
    pane.cut_right(pad);
    const Rect edge = pane.cut_bottom(ui_.whole_px(7));
    if (splitter(ui_, "editor height", edge, ImGuiMouseCursor_ResizeNS))
        height_share_ = std::clamp((mouse.y + edge.height() / 2 - whole.top) / whole.height(), 0.25F, 0.92F);
    Rect heading = pane.cut_top(ui_.whole_px(40));
    heading.cut_top(ui_.px(8));
    heading.cut_bottom(ui_.px(7));
    draw_heading(heading);
    editor_.sync();

    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left) && !pane.contains(mouse) && !behind_dialog)
        editor_.focused = false;
    ui_.fill(pane, ui_.theme.card, ui_.px(5), editor_.has_keyboard() ? ui_.theme.accent : ui_.theme.border);
    text_.draw(pane.inset(2), line_marks());
    return column;
}

}  // namespace gridlens::ui
