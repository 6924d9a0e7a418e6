// The glossary, narrowed as the user types.
#include <cmath>

#include "app/course/paragraphs.h"
#include "app/run/lessons.h"
#include "app/ui/dialogs.h"
#include "app/ui/files.h"
#include "app/ui/widgets.h"

namespace gridlens::ui {
namespace {

void draw_term(App& app, Rect& area, const course::Term& term, const Rect& window) {
    const picture::Style& style = app.style();
    Rect text = area;
    const Rect name = text.cut_left(std::round(area.width() * 0.22F)),
               link = text.cut_right(button_width(app, "Lesson"));
    text.cut_right(style.px(10));
    picture::Drawing drawing;
    const float size = style.text_size(14), top = std::round(area.top + style.px(6));
    const float height = std::max(flow(drawing, style, {{term.name, picture::Font::TextBold, style.theme.ink}}, size,
                                       {name.left, top}, name.width() - size),
                                  course::draw_paragraph(drawing, style, {.spans = course::rich_text(term.means)}, size,
                                                         {{text.left, top}, text.width()}));
    const Rect row = area.cut_top(std::max(height, style.px(24)) + style.px(12));
    if (row.clipped(window).empty()) return;
    app.canvas.paint(drawing);
    fill(app, {row.left, row.top, row.right, row.top + 1}, style.theme.border);
    const auto lesson = std::ranges::find(run::lessons(), term.lesson, &run::Lesson::id);
    if (lesson == run::lessons().end()) return;
    ImGui::PushID(term.name.c_str());
    if (button(app, {link.left, top, link.right, top + style.px(24)}, "Lesson", "Open the lesson that teaches it"))
        submit(app, [&] { open(app, lesson->id); });
    ImGui::PopID();
}

}  // namespace

void glossary_dialog_body(App& app) {
    heading(app, "Glossary");
    hint(app, "Type a word, or part of one. PgUp and PgDn scroll, and Enter opens the first entry's lesson.");
    const std::string before = app.dialog.text;
    const bool entered = text_field(app);
    const std::vector<const course::Term*> terms = course::search_terms(app.dialog.text);
    if (entered) {
        submit(app, [&] {
            if (terms.empty() || terms[0]->lesson.empty()) throw BadInput("No lesson goes with that.");
            open(app, terms[0]->lesson);
        });
    }
    if (app.dialog.text != before) app.dialog.error.clear();
    const Point corner = point_of(ImGui::GetCursorScreenPos());
    const float height = std::min(app.style().px(520), ImGui::GetIO().DisplaySize.y * 0.68F);
    const Rect window = {corner.x, corner.y, corner.x + ImGui::GetContentRegionAvail().x, corner.y + height};
    scrolling(app, "terms", window, 0, [&](Rect& rest) {
        if (app.dialog.text != before) ImGui::SetScrollY(0);
        if (ImGui::IsKeyPressed(ImGuiKey_PageDown)) ImGui::SetScrollY(ImGui::GetScrollY() + height * 0.8F);
        if (ImGui::IsKeyPressed(ImGuiKey_PageUp)) ImGui::SetScrollY(ImGui::GetScrollY() - height * 0.8F);
        rest.cut_right(ImGui::GetStyle().ScrollbarSize + app.style().px(6));
        for (const course::Term* term : terms) draw_term(app, rest, *term, window);
        if (terms.empty())
            label(app, rest.cut_top(app.style().px(30)),
                  {"No entry has that in it.", picture::Font::Text, app.style().theme.muted}, 14);
    });
}

}  // namespace gridlens::ui
