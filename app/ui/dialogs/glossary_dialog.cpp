#include "app/ui/dialogs/glossary_dialog.h"

#include "app/course/paragraphs.h"
#include "app/run/lessons.h"

namespace gridlens::ui {

void GlossaryDialog::draw_term(Rect& area, const course::Term& term, const Rect& window) {
    Rect text = area;
    const Rect name = text.cut_left(std::round(area.width() * 0.22F));
    const Rect link = ui_.take_right(text, ui_.button_width("Lesson"), 10);
    picture::Drawing drawing;
    const float size = ui_.text_size(14), top = std::round(area.top + ui_.px(6));
    const float height =
        std::max(picture::flow(drawing, ui_.style, {ui_.bold(term.name)}, size, {name.left, top}, name.width() - size),
                 course::draw_paragraph(drawing, ui_.style, {.spans = course::rich_text(term.means)}, size,
                                        {{text.left, top}, text.width()}));
    const Rect row = area.cut_top(std::max(height, ui_.px(24)) + ui_.px(12));
    if (row.clipped(window).empty()) return;
    ui_.paint(drawing);
    ui_.fill({row.left, row.top, row.right, row.top + 1}, ui_.theme.border);
    const auto lesson = std::ranges::find(run::lessons(), term.lesson, &run::Lesson::id);
    if (lesson == run::lessons().end()) return;
    ImGui::PushID(term.name.c_str());
    if (ui_.button({link.left, top, link.right, top + ui_.px(24)}, "Lesson", "Open the lesson that teaches it"))
        submit([&] { opener_.open(lesson->id); });
    ImGui::PopID();
}

void GlossaryDialog::draw() {
    ui_.heading("Glossary");
    ui_.hint("Type a word, or part of one. PgUp and PgDn scroll, and Enter opens the first entry's lesson.");
    const std::string before = text_;
    const bool entered = text_field();
    const std::vector<const course::Term*> terms = course::search_terms(text_);
    if (entered) {
        submit([&] {
            if (terms.empty() || terms[0]->lesson.empty()) throw BadInput("No lesson goes with that.");
            opener_.open(terms[0]->lesson);
        });
    }
    if (text_ != before) error_.clear();
    const Point corner = point_of(ImGui::GetCursorScreenPos());
    const float height = std::min(ui_.px(520), ImGui::GetIO().DisplaySize.y * 0.68F);
    const Rect window = {corner.x, corner.y, corner.x + ImGui::GetContentRegionAvail().x, corner.y + height};
    ui_.scrolling("terms", window, 0, [&](Rect& rest) {
        if (text_ != before) ImGui::SetScrollY(0);
        if (ImGui::IsKeyPressed(ImGuiKey_PageDown)) ImGui::SetScrollY(ImGui::GetScrollY() + height * 0.8F);
        if (ImGui::IsKeyPressed(ImGuiKey_PageUp)) ImGui::SetScrollY(ImGui::GetScrollY() - height * 0.8F);
        rest.cut_right(ImGui::GetStyle().ScrollbarSize + ui_.px(6));
        for (const course::Term* term : terms) draw_term(rest, *term, window);
        if (terms.empty()) ui_.label(rest.cut_top(ui_.px(30)), ui_.muted("No entry has that in it."), 14);
    });
}

}  // namespace gridlens::ui
