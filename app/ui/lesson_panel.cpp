// The band above the picture during a lesson: the way through the steps, the step's words, and what there is to do.
#include <fmt/format.h>

#include <cmath>

#include "app/run/lessons.h"
#include "app/ui/files.h"
#include "app/ui/widgets.h"

namespace gridlens::ui {
namespace {

using picture::Font;

constexpr float lesson_text = 14.5F, lesson_row = 28;

/// Takes its height off `area`.
void write_paragraphs(App& app, Rect& area, const std::vector<course::Paragraph>& paragraphs, float size,
                      std::vector<course::TermSpot>& terms) {
    picture::Drawing drawing;
    area.cut_top(draw_paragraphs(drawing, app.style(), paragraphs, app.style().text_size(size),
                                 {{area.left, std::round(area.top)}, area.width()}, &terms));
    app.canvas.paint(drawing);
}

/// Says what a term means while the mouse rests on it.
void explain_terms(App& app, const std::vector<course::TermSpot>& terms) {
    for (std::size_t i = 0; i < terms.size(); ++i) {
        const course::Term& term = *terms[i].term;
        const std::string id = fmt::format("term {}", i);
        const bool pointed_at = terms[i].rect.contains(point_of(ImGui::GetIO().MousePos));
        hit_area(app, id, terms[i].rect,
                 pointed_at ? term.name + ": " + plain_text(course::rich_text(term.means)) : "");
    }
}

course::Paragraph headline_paragraph(const App& app) {
    course::Paragraph paragraph = {.spans = app.lesson.passage.headline, .bold = true};
    if (paragraph.spans.empty()) paragraph.spans.push_back({app.scene().title});
    return paragraph;
}

/// Buttons from left to right, on as many rows as they need.
struct ButtonRows {
    App& app;
    Rect& area;
    Rect row;

    Rect place(float width) {
        if (row.width() < width) {
            if (row.height() > 0) area.cut_top(app.style().px(5));
            row = area.cut_top(std::round(app.style().px(lesson_row)));
        }
        const Rect rect = row.cut_left(width);
        row.cut_left(app.style().px(5));
        return rect;
    }

    void offer(const std::string& text, const std::string& tip, void (*action)(App&), bool strong = false) {
        if (button(app, place(button_width(app, text)), text, tip, strong)) attempt(app, action);
    }
};

void draw_step_chips(App& app, Rect row) {
    const picture::Style& style = app.style();
    const std::vector<scene::Slide>& pins = app.document.deck().pins;
    const float pitch = std::min(row.width() / static_cast<float>(pins.size()), style.px(44));
    for (std::size_t i = 0; i < pins.size(); ++i) {
        const Rect rect = row.cut_left(pitch);
        const std::string& caption = pins[i].caption;
        const Hit hit = hit_area(app, fmt::format("step {}", i), rect,
                                 scene::teaches(pins[i]) ? plain_text(course::rich_text(caption)) : caption);
        const float y = rect.centre().y, half = style.px(hit.hovered || app.document.pin() == i ? 4 : 2.5F);
        fill(app, {rect.left, y - half, rect.right - std::min(style.px(3), pitch / 3), y + half},
             app.document.pin() >= i ? style.theme.accent : style.theme.masked, half);
        if (hit.clicked) show_step(app, i);
    }
}

/// A word that acts as a button, off the right of `row`.
bool quiet_button(App& app, Rect& row, const std::string& text, const std::string& tip) {
    const picture::Style& style = app.style();
    const Rect rect = row.cut_right(style.width(text, Font::Text, style.text_size(12)) + style.px(9));
    const Hit hit = hit_area(app, text, rect, tip);
    label(app, rect, {text, Font::Text, hit.hovered ? style.theme.ink : style.theme.accent}, 12, picture::Align::Right);
    return hit.clicked;
}

void draw_way(App& app, Rect& area) {
    const picture::Style& style = app.style();
    document::Document& document = app.document;
    const auto pin = document.pin();
    const std::size_t count = document.deck().pins.size();
    Rect title = area.cut_top(style.px(22));
    if (quiet_button(app, title, "Close", "Put the steps away, and explore")) document.leave_pins();
    if (quiet_button(app, title, "Pins", "Show the strip in which steps are added, updated and moved"))
        app.lesson.shows_pins = !app.lesson.shows_pins;
    label(app, title, {pin ? fmt::format("Step {} of {}", *pin + 1, count) : "A step", Font::TextBold, style.theme.ink},
          13);
    if (!pin) return;
    draw_step_chips(app, area.cut_top(style.px(20)));
    area.cut_top(style.px(3));
    Rect row = area.cut_top(std::round(style.px(lesson_row)));
    const auto offer = [&](const std::string& text, const std::string& tip) {
        const bool clicked = button(app, row.cut_left(button_width(app, text) - style.px(4)), text, tip);
        row.cut_left(style.px(4));
        return clicked;
    };
    if (offer("Back", "The step before (PgUp)") && *pin > 0) show_step(app, *pin - 1);
    if (has_strayed(app) && offer("Reset", "Back to the step's own state and code")) attempt(app, reset_step);
    const std::optional<std::size_t> lesson = lesson_number(app);
    if (*pin + 1 < count) {
        if (button(app, row, "Next", "The next step (PgDn)", true)) show_step(app, *pin + 1);
    } else if (!lesson || *lesson + 1 == run::lessons().size()) {
        if (button(app, row, "Lessons", "Choose another (Ctrl+L)")) app.open_dialog(Dialog::Lessons);
    } else if (button(app, row, "Next lesson", "On with the course", app.lesson.feedback.good)) {
        attempt(app, [&](App&) { open(app, run::lessons()[*lesson + 1].id); });
    }
}

void draw_answer_box(App& app, Rect& area) {
    LessonPanel& panel = app.lesson;
    ButtonRows rows = {app, area};
    if (app.state().view.hidden) {
        const float width = area.width() - button_width(app, "Check") - app.style().px(6);
        const std::string before = panel.typed;
        const bool entered = text_entry(app, "Your answer (Tab)", rows.place(width), panel.typed);
        if (panel.typed != before) panel.feedback = {};
        if (entered) check_answer(app);
        rows.offer("Check", "A number, or a sum such as 2*256+5 (Enter)", check_answer, true);
        rows.offer("Show the working", "Give up, and see the answer (PgDn)", reveal_answer);
    }
    if (!panel.step.teaching.question->vary.empty()) rows.offer("New numbers", "Ask it again (F7)", ask_anew);
}

void draw_exercise_buttons(App& app, Rect& area) {
    const Task* judging = app.lesson.judging.get();
    ButtonRows rows = {app, area};
    rows.offer("Edit", "The kernel's code (F2)", [](App& a) { a.editor.open = a.editor.focused = true; });
    rows.offer(judging != nullptr ? "Stop" : "Check", "Run your code at every size (F7)", check_exercise, true);
    rows.offer(app.document.shows_solution() ? "Back to my code" : "Show a solution", "Your own code is kept",
               toggle_solution);
    if (judging = app.lesson.judging.get(); judging == nullptr) return;
    label(app, area.cut_top(app.style().px(24)),
          {fmt::format("Checking… {:.0f}%", judging->progress() * 100), Font::Text, app.style().theme.muted}, 13);
}

void draw_feedback(App& app, Rect& area) {
    const LessonPanel& panel = app.lesson;
    const picture::Style& style = app.style();
    const bool given_up = panel.step.teaching.question && !app.state().view.hidden && !panel.feedback.good;
    const std::string text = !panel.problem.empty() ? "The question cannot be asked: " + panel.problem.substr(0, 300)
                             : given_up             ? ""
                                                    : panel.feedback.text.substr(0, 300);
    if (text.empty()) return;
    area.cut_top(style.px(4));
    picture::Drawing drawing;
    area.cut_top(
        flow(drawing, style,
             picture::with_code({text, Font::TextBold, panel.feedback.good ? style.theme.good : style.theme.bad}),
             style.text_size(13), {area.left, std::round(area.top)}, area.width()));
    app.canvas.paint(drawing);
}

/// Gives where it ends.
float draw_step(App& app, Rect area, float right_width) {
    const picture::Style& style = app.style();
    const scene::Teaching teaching = app.lesson.step.teaching;
    const bool has_task = teaching.question || teaching.exercise;
    std::vector<course::Paragraph> paragraphs = paragraphs_of(app.lesson.passage, style.theme), aside;
    const bool beside = area.width() - right_width > style.px(380) && (has_task || !teaching.to_try.empty());
    if (beside && !has_task) aside = {std::exchange(paragraphs[1], {})};
    Rect right = beside ? area.cut_right(right_width) : area;
    if (beside) area.cut_right(style.px(24));
    area = area.cut_left(style.px(940));  // longer lines are hard to read

    std::vector<course::TermSpot> terms;
    write_paragraphs(app, area, {headline_paragraph(app)}, 17, terms);
    write_paragraphs(app, area, paragraphs, lesson_text, terms);
    right.top = (beside ? right.top : area.top) + style.px(beside || has_task ? 3 : 0);
    write_paragraphs(app, right, aside, lesson_text, terms);
    explain_terms(app, terms);
    if (teaching.question && app.lesson.problem.empty()) draw_answer_box(app, right);
    if (teaching.exercise) draw_exercise_buttons(app, right);
    draw_feedback(app, right);
    return std::max(area.top, right.top);
}

/// What is drawn says how much room it needs, and has that from the next frame on.
Rect take_band(App& app, Rect& area, float least) {
    LessonPanel& panel = app.lesson;
    const Point room = {area.width(), app.presenting ? -app.style().scale : app.style().scale};
    if (std::exchange(panel.room, room) != room) panel.height = 0;
    return area.cut_top(std::round(std::min(std::max(panel.height, least), area.height() * 0.45F)));
}

void need_band(App& app, float height) {
    if (height <= app.lesson.height) return;
    app.lesson.height = std::ceil(height);
    app.wake_in(0);
}

}  // namespace

void draw_lesson(App& app, Rect& area, float left_width, float right_width) {
    if (!scene::teaches(app.lesson.step)) return;
    const picture::Style& style = app.style();
    const float pad = std::round(style.px(8));
    Rect band = take_band(app, area, style.px(104));
    fill(app, band, blend(style.theme.paper, style.theme.highlight, 0.45F));
    fill(app, band.cut_bottom(1), style.theme.border);
    Rect way = band.cut_left(left_width).inset(style.px(15));
    way.top = band.top + pad;
    way.bottom = band.bottom;
    draw_way(app, way);
    scrolling(app, "lesson", band, std::round(style.px(14)), [&](Rect& rest) {
        const float top = rest.top;
        rest.cut_top(pad);
        rest.top = draw_step(app, rest, right_width - style.px(26));
        need_band(app, rest.top - top + pad + 2);
    });
}

void draw_lesson_words(App& app, Rect& area) {
    if (!scene::teaches(app.lesson.step)) return;
    const float pad = std::round(app.style().px(6));
    scrolling(app, "lesson", take_band(app, area, 4 * pad), pad, [&](Rect& rest) {
        const float top = rest.top;
        std::vector<course::TermSpot> terms;
        write_paragraphs(app, rest, {headline_paragraph(app)}, 24, terms);
        write_paragraphs(app, rest, paragraphs_of(app.lesson.passage, app.style().theme), 17, terms);
        explain_terms(app, terms);
        need_band(app, rest.top - top + pad + 2);
    });
}

}  // namespace gridlens::ui
