// The editor's column: its heading, the text, and under that nvcc's errors or the inspector.
#include <fmt/format.h>

#include <cmath>

#include "app/guess/proposal.h"
#include "app/ui/files.h"
#include "app/ui/panels.h"
#include "app/ui/widgets.h"
#include "gpu/base/text.h"

namespace gridlens::ui {
namespace {

using picture::Font;

picture::Run code_status(const App& app) {
    const picture::Theme& theme = app.style().theme;
    const Editor& editor = app.editor;
    if (app.main.live.running() && app.main.live.progress()) return {"Running…", Font::Text, theme.muted};
    if (editor.diagnosed != app.document.scene() || (editor.proposer.busy() && editor.errors.empty()))
        return {"Compiling…", Font::Text, theme.muted};
    if (!editor.errors.empty()) return {counted(editor.errors.size(), "error"), Font::TextBold, theme.bad};
    if (!editor.problem.empty()) return {"Cannot run", Font::TextBold, theme.bad};
    return {editing(app) ? "Esc leaves the editor" : "Click or F2 to type", Font::Text, theme.muted};
}

void draw_editor_heading(App& app, Rect area) {
    const picture::Style& style = app.style();
    if (button(app, area.cut_right(button_width(app, "Close")), "Close", "Close the editor (F2)"))
        app.editor.open = app.editor.focused = false;
    area.cut_right(style.px(6));
    if (button(app, area.cut_right(button_width(app, "New kernel")), "New kernel",
               "Start from a small kernel (Ctrl+N)"))
        attempt(app, new_kernel);
    area.cut_right(style.px(10));
    const picture::Run status = code_status(app);
    label(app,
          area.cut_right(
              std::min(style.width(status.text, status.font, style.text_size(12)) + style.px(8), area.width() * 0.6F)),
          status, 12, picture::Align::Right);
    const std::filesystem::path& file = app.document.code_path();
    label(app, area,
          {(file.empty() ? "Code" : file.filename().string()) + (app.document.has_unsaved_code() ? " *" : ""),
           Font::TextBold, style.theme.ink},
          13);
}

/// Whether it is being dragged.
bool splitter(App& app, const char* id, const Rect& rect, ImGuiMouseCursor cursor) {
    const Hit hit = hit_area(app, id, rect);
    const bool dragged = hit.held || ImGui::IsItemDeactivated();  // on a slow frame, the move comes with the release
    if (!hit.hovered && !dragged) return false;
    ImGui::SetMouseCursor(cursor);
    fill(app, rect, app.style().theme.highlight);
    return dragged && ImGui::IsMousePosValid();
}

Rect message_card(App& app, Rect& area, const std::vector<picture::Run>& runs, picture::Colour wash) {
    const picture::Style& style = app.style();
    const float pad = style.px(8);
    picture::Drawing drawing = {picture::Box{{}, wash, {}, style.px(6)}};
    const float height = flow(drawing, style, runs, style.text_size(12.5F),
                              {area.left + pad, std::round(area.top + pad)}, area.width() - 2 * pad);
    const Rect rect = std::get<picture::Box>(drawing[0]).rect = area.cut_top(height + 2 * pad);
    app.canvas.paint(drawing);
    area.cut_top(style.px(5));
    return rect;
}

}  // namespace

void draw_errors(App& app, Rect& area) {
    constexpr std::size_t most = 30;
    const picture::Theme& theme = app.style().theme;
    const std::vector<u32> lines = error_lines(app.editor);
    section(app, area, "ERRORS FROM NVCC", lines.size() > most ? fmt::format("THE FIRST {} ", most) : "");
    for (std::size_t i = 0; i < std::min(lines.size(), most); ++i) {
        const editor::Diagnostic& error = app.editor.errors[i];
        const std::string place =
            error.file.empty()
                ? fmt::format("Line {}: ", lines[i] != 0 ? lines[i] : error.line)
                : fmt::format("{}, line {}: ", std::filesystem::path(error.file).filename().string(), error.line);
        const Rect rect = message_card(
            app, area, {{place, Font::TextBold, theme.bad}, {error.text, Font::Text, theme.ink}}, theme.bad_wash);
        const std::string tip = error.file.empty() ? "Click to go there (F8)" : "In " + error.file;
        if (hit_area(app, fmt::format("error {}", i), rect, tip).clicked) go_to_line(app, lines[i]);
    }
}

void draw_remarks(App& app, Rect& area) {
    const picture::Theme& theme = app.style().theme;
    const scene::Scene& scene = app.scene();
    std::string text = guess::set_aside_text(scene);
    for (const std::string& remark : scene.remarks) text += (text.empty() ? "" : " ") + remark;
    if (text.empty()) return;
    section(app, area, scene.proposed ? "THIS SETUP IS PROPOSED" : "ABOUT THIS SCENE");
    message_card(app, area, picture::with_code({text, Font::Text, theme.ink}), theme.highlight);
}

void draw_editor(App& app, Rect& area) {
    const picture::Style& style = app.style();
    Editor& editor = app.editor;
    const float window = ImGui::GetIO().DisplaySize.x, pad = std::round(style.px(11));
    const Point mouse = point_of(ImGui::GetIO().MousePos);
    const float widest = std::max(area.width() - style.px(330), area.width() / 2);
    Rect column = area.cut_right(std::round(std::min(std::max(window * editor.width_share, style.px(300)), widest)));
    const Rect whole = column;
    fill(app, column, style.theme.panel);

    // Short code leaves its room to the findings. It grows five lines at a time, so that these seldom move.
    const float lines = std::floor(static_cast<float>(editor.buffer.line_count()) / 5) * 5 + 6;
    const float needed = std::min(style.px(66) + lines * style.text_size(13) * 1.5F, column.height() * 0.62F);
    Rect pane = column.cut_top(std::round(editor.height_share ? column.height() * *editor.height_share : needed));
    if (splitter(app, "editor width", pane.cut_left(pad), ImGuiMouseCursor_ResizeEW))
        editor.width_share = std::clamp((window - mouse.x + pad / 2) / window, 0.1F, 0.9F);
    pane.cut_right(pad);
    const Rect edge = pane.cut_bottom(std::round(style.px(7)));
    if (splitter(app, "editor height", edge, ImGuiMouseCursor_ResizeNS))
        editor.height_share = std::clamp((mouse.y + edge.height() / 2 - whole.top) / whole.height(), 0.25F, 0.92F);
    Rect heading = pane.cut_top(std::round(style.px(40)));
    heading.cut_top(style.px(8));
    heading.cut_bottom(style.px(7));
    draw_editor_heading(app, heading);
    sync_editor(app);

    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left) && !pane.contains(mouse) && app.dialog.kind == Dialog::None)
        editor.focused = false;
    fill(app, pane, style.theme.card, style.px(5), editing(app) ? style.theme.accent : style.theme.border);
    draw_editor_text(app, pane.inset(2));
    draw_inspector(app, column);
}

}  // namespace gridlens::ui
