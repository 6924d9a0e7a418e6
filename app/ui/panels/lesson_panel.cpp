#include "app/ui/panels/lesson_panel.h"

#include <fmt/format.h>

#include "app/run/lessons.h"

namespace gridlens::ui {
namespace {

constexpr float lesson_text = 14.5F, lesson_row = 28;

/// Takes the paragraphs' height off the top of `area`.
void write_paragraphs(Widgets& ui, Rect& area, const std::vector<course::Paragraph>& paragraphs, float size,
                      std::vector<course::TermSpot>& terms) {
    picture::Drawing drawing;
    area.cut_top(draw_paragraphs(drawing, ui.style, paragraphs, ui.text_size(size), spot_in(area), &terms));
    ui.paint(drawing);
}

/// Says what a term means while the mouse rests on it.
void explain_terms(Widgets& ui, const std::vector<course::TermSpot>& terms) {
    for (std::size_t i = 0; i < terms.size(); ++i) {
        const course::Term& term = *terms[i].term;
        const std::string id = fmt::format("term {}", i);
        const bool pointed_at = terms[i].rect.contains(point_of(ImGui::GetIO().MousePos));
        ui.hit_area(id, terms[i].rect, pointed_at ? term.name + ": " + plain_text(course::rich_text(term.means)) : "");
    }
}

/// Buttons from left to right, on as many rows as they need.
struct ButtonRows {
    Widgets& ui;
    Rect& area;
    Rect row;

    Rect place(float width) {
        if (row.width() < width) {
            if (row.height() > 0) area.cut_top(ui.px(5));
            row = area.cut_top(ui.whole_px(lesson_row));
        }
        return ui.take_left(row, width, 5);
    }

    void offer(const std::string& text, const std::string& tip, const Action& action, bool strong = false) {
        if (ui.button(place(ui.button_width(text)), text, tip, strong)) ui.attempt(action);
    }
};

/// A word that acts as a button, off the right of `row`.
bool quiet_button(Widgets& ui, Rect& row, const std::string& text, const std::string& tip) {
    const Rect rect = row.cut_right(ui.text_width(text, Font::Text, 12) + ui.px(9));
    const Hit hit = ui.hit_area(text, rect, tip);
    ui.label(rect, {text, Font::Text, hit.hovered ? ui.theme.ink : ui.theme.accent}, 12, Align::Right);
    return hit.clicked;
}

}  // namespace

void LessonPanel::draw_step_chips(Rect row) {
    const std::vector<scene::Slide>& pins = document_.deck().pins;
    const float pitch = std::min(row.width() / static_cast<float>(pins.size()), ui_.px(44));
    for (std::size_t i = 0; i < pins.size(); ++i) {
        const Rect rect = row.cut_left(pitch);
        const Hit hit = ui_.hit_area(fmt::format("step {}", i), rect, plain_caption(pins[i]));
        const float y = rect.centre().y, half = ui_.px(hit.hovered || document_.pin() == i ? 4 : 2.5F);
        ui_.fill({rect.left, y - half, rect.right - std::min(ui_.px(3), pitch / 3), y + half},
                 document_.pin() >= i ? ui_.theme.accent : ui_.theme.masked, half);
        if (hit.clicked) step_.show(i);
    }
}

void LessonPanel::draw_way(Rect area) {
    const auto pin = document_.pin();
    const std::size_t count = document_.deck().pins.size();
    Rect title = area.cut_top(ui_.px(22));
    if (quiet_button(ui_, title, "Close", "Put the steps away, and explore")) document_.leave_pins();
    if (quiet_button(ui_, title, "Pins", "Show the strip in which steps are added, updated and moved"))
        commands_.toggle_pin_strip();
    ui_.label(title, ui_.bold(pin ? fmt::format("Step {} of {}", *pin + 1, count) : "A step"), 13);
    if (!pin) return;
    draw_step_chips(ui_.take_top(area, ui_.px(20), 3));
    Rect row = area.cut_top(ui_.whole_px(lesson_row));
    const auto offer = [&](const std::string& text, const std::string& tip) {
        return ui_.button(ui_.take_left(row, ui_.button_width(text) - ui_.px(4), 4), text, tip);
    };
    if (offer("Back", "The step before (PgUp)") && *pin > 0) step_.show(*pin - 1);
    if (step_.has_strayed() && offer("Reset", "Back to the step's own state and code") && step_.reset())
        ui_.notices.tell("The lesson's code is back. Ctrl+Z brings back yours.");
    const std::optional<std::size_t> lesson = lesson_number(*document_.scene());
    if (*pin + 1 < count) {
        if (ui_.button(row, "Next", "The next step (PgDn)", true)) step_.show(*pin + 1);
    } else if (!lesson || *lesson + 1 == run::lessons().size()) {
        if (ui_.button(row, "Lessons", "Choose another (Ctrl+L)")) commands_.choose_lesson();
    } else if (ui_.button(row, "Next lesson", "On with the course", step_.feedback().good)) {
        ui_.attempt([&] { opener_.open(run::lessons()[*lesson + 1].id); });
    }
}

void LessonPanel::draw_answer_box(Rect& area) {
    ButtonRows rows = {ui_, area};
    if (document_.state().view.hidden) {
        const float width = area.width() - ui_.button_width("Check") - ui_.px(6);
        std::string typed = step_.answer();
        const bool entered = ui_.text_entry("Your answer (Tab)", rows.place(width), typed);
        step_.set_answer(std::move(typed));
        if (entered) step_.check_answer();
        rows.offer("Check", "A number, or a sum such as 2*256+5 (Enter)", [&] { step_.check_answer(); }, true);
        rows.offer("Show the working", "Give up, and see the answer (PgDn)", [&] { step_.reveal_answer(); });
    }
    if (!step_.slide().teaching.question->vary.empty())
        rows.offer("New numbers", "Ask it again (F7)", [&] { step_.ask_anew(); });
}

void LessonPanel::draw_exercise_buttons(Rect& area) {
    ButtonRows rows = {ui_, area};
    rows.offer("Edit", "The kernel's code (F2)", commands_.edit_code);
    const char* const verb = step_.judging() != nullptr ? "Stop" : "Check";
    rows.offer(verb, "Run your code at every size (F7)", [&] { step_.check_exercise(); }, true);
    rows.offer(document_.shows_solution() ? "Back to my code" : "Show a solution", "Your own code is kept",
               [&] { step_.toggle_solution(); });
    if (step_.judging() == nullptr) return;
    const std::string progress = fmt::format("Checking… {:.0f}%", step_.judging()->progress() * 100);
    ui_.label(area.cut_top(ui_.px(24)), ui_.muted(progress), 13);
}

void LessonPanel::draw_feedback(Rect& area) {
    const LessonStep::Feedback& feedback = step_.feedback();
    const bool given_up = step_.slide().teaching.question && !document_.state().view.hidden && !feedback.good;
    std::string text = given_up ? "" : feedback.text.substr(0, 300);
    if (!step_.problem().empty()) text = "The question cannot be asked: " + step_.problem().substr(0, 300);
    if (text.empty()) return;
    area.cut_top(ui_.px(4));
    area.top = std::round(area.top);
    const auto runs = picture::with_code({text, Font::TextBold, feedback.good ? ui_.theme.good : ui_.theme.bad});
    ui_.paragraph(area, runs, ui_.text_size(13));
}

course::Paragraph LessonPanel::headline() const {
    course::Paragraph paragraph = {.spans = step_.passage().headline, .bold = true};
    if (paragraph.spans.empty()) paragraph.spans.push_back({document_.scene()->title});
    return paragraph;
}

/// Gives where the step's words and buttons end.
float LessonPanel::draw_step(Rect area, float right_width) {
    const scene::Teaching teaching = step_.slide().teaching;
    const bool has_task = teaching.question || teaching.exercise;
    std::vector<course::Paragraph> paragraphs = paragraphs_of(step_.passage(), ui_.theme), aside;
    const bool beside = area.width() - right_width > ui_.px(380) && (has_task || !teaching.to_try.empty());
    if (beside && !has_task) aside = {std::exchange(paragraphs[1], {})};
    Rect right = beside ? ui_.take_right(area, right_width, 24) : area;
    area = area.cut_left(ui_.px(940));  // longer lines are hard to read

    std::vector<course::TermSpot> terms;
    write_paragraphs(ui_, area, {headline()}, 17, terms);
    write_paragraphs(ui_, area, paragraphs, lesson_text, terms);
    right.top = (beside ? right.top : area.top) + ui_.px(beside || has_task ? 3 : 0);
    write_paragraphs(ui_, right, aside, lesson_text, terms);
    explain_terms(ui_, terms);
    if (teaching.question && step_.problem().empty()) draw_answer_box(right);
    if (teaching.exercise) draw_exercise_buttons(right);
    draw_feedback(right);
    return std::max(area.top, right.top);
}

/// What is drawn says how much room it needs, and has that from the next frame on.
Rect LessonPanel::take_band(Rect& area, float least, bool words_only) {
    const std::tuple room(step_.serial(), area.width(), ui_.style.scale, words_only);
    if (std::exchange(room_, room) != room) height_ = 0;
    return area.cut_top(std::round(std::min(std::max(height_, least), area.height() * 0.45F)));
}

void LessonPanel::need_height(float height) {
    if (height <= height_) return;
    height_ = std::ceil(height);
    ui_.wake_in(0);
}

void LessonPanel::draw(Rect& area, float left_width, float right_width) {
    if (!scene::teaches(step_.slide())) return;
    const float pad = ui_.whole_px(8);
    Rect band = take_band(area, ui_.px(104), false);
    ui_.fill(band, blend(ui_.theme.paper, ui_.theme.highlight, 0.45F));
    ui_.fill(band.cut_bottom(1), ui_.theme.border);
    Rect way = band.cut_left(left_width).inset(ui_.px(15));
    way.top = band.top + pad;
    way.bottom = band.bottom;
    draw_way(way);
    ui_.scrolling("lesson", band, ui_.whole_px(14), [&](Rect& rest) {
        const float top = rest.top;
        rest.cut_top(pad);
        rest.top = draw_step(rest, right_width - ui_.px(26));
        need_height(rest.top - top + pad + 2);
    });
}

void LessonPanel::draw_words(Rect& area) {
    if (!scene::teaches(step_.slide())) return;
    const float pad = ui_.whole_px(6);
    ui_.scrolling("lesson", take_band(area, 4 * pad, true), pad, [&](Rect& rest) {
        const float top = rest.top;
        std::vector<course::TermSpot> terms;
        write_paragraphs(ui_, rest, {headline()}, 24, terms);
        write_paragraphs(ui_, rest, paragraphs_of(step_.passage(), ui_.theme), 17, terms);
        explain_terms(ui_, terms);
        need_height(rest.top - top + pad + 2);
    });
}

}  // namespace gridlens::ui
