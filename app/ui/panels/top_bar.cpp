#include "app/ui/panels/top_bar.h"

#include <fmt/format.h>

#include "app/ui/work/lesson_step.h"

namespace gridlens::ui {

void TopBar::draw(Rect area) {
    ui_.fill(area.cut_bottom(1), ui_.theme.border);
    area = area.inset(ui_.px(8));
    area.cut_left(ui_.px(8));
    ui_.label(area.cut_left(ui_.px(88)), ui_.bold("Gridlens"), 17);

    const bool roomy = area.width() > ui_.px(1000), wide = area.width() > ui_.px(1250);
    const auto offer = [&](const std::string& text, const std::string& tip, const Action& action, bool strong = false) {
        const Rect rect = ui_.take_right(area, ui_.button_width(text) + (roomy ? ui_.px(6) : 0), 6);
        if (ui_.button(rect, text, tip, strong)) ui_.attempt(action);
    };
    offer("Present", "Full screen, for a projector (F5)", commands_.present, true);
    offer("Keys", "Every key (?)", commands_.keys);
    offer("Display", "Theme, size and the presenter's sliders (Ctrl+,)", commands_.display);
    offer("Export", "A figure for slides, or a page for a browser (Ctrl+E)", commands_.export_figure);
    if (wide) offer("Copy figure", "To the clipboard (Ctrl+C)", commands_.copy_figure);
    offer("Save", "The code, and the scene with its pins (Ctrl+S)", commands_.save);
    offer("Open", "A .cu file, a scene, or a figure that carries one (Ctrl+O)", commands_.open);
    offer("Edit", "The kernel's code (F2)", commands_.edit);

    // The arrow stays, however little of the text there is room for.
    const auto menu = [&](const std::string& text, float most, const std::string& tip, const Action& action) {
        const float room = most - ui_.button_width(" ▼");
        const std::string shown = shortened(ui_.style, {text, Font::Text}, ui_.text_size(13), room) + " ▼";
        if (ui_.button(ui_.take_left(area, ui_.button_width(shown), 6), shown, tip)) action();
    };
    const std::vector<scene::Slide>& pins = document_.deck().pins;
    const bool offers_start = !document_.pin() && !pins.empty() && scene::teaches(pins[0]);
    const std::string subject(views::title_of(document_.state().view.kind));
    const std::optional<std::size_t> lesson = lesson_number(*document_.scene());
    const std::string title = (lesson ? fmt::format("Lesson {} · ", *lesson + 1) : "") + document_.scene()->title;
    menu(title + (document_.has_unsaved_class() ? " *" : ""),
         std::max(area.width() - ui_.button_width(subject) - ui_.px(offers_start ? 255 : 135), area.width() * 0.42F),
         "Choose a lesson (Ctrl+L)", commands_.lessons);
    menu(subject, area.width(), "What to show: SMs, coalescing and more (I)", commands_.views);
    const std::string start = roomy ? "Start the lesson" : "Start";
    if (offers_start && area.width() >= ui_.button_width(start) &&
        ui_.button(area.cut_left(ui_.button_width(start)), start, "Go through its steps (PgDn)", true))
        commands_.start_lesson();

    const run::Outcome* outcome = view_.outcome();
    area.cut_left(ui_.px(8));
    area.cut_right(ui_.px(8));
    if (outcome == nullptr) return;
    std::string engine = "Ran on " + run::engine_text(outcome->record);
    if (const Engine kind = outcome->record.engine; ui_.text_width(engine, Font::Text, 13) > area.width()) {
        engine = kind == Engine::Simulator    ? "CPU simulator"
                 : kind == Engine::GpuInterop ? "GPU (interop)"
                                              : "GPU (host copy)";
    }
    ui_.label(area, ui_.muted(engine), 13, Align::Right);
    ui_.hit_area("engine", area.cut_right(ui_.button_width(engine)), outcome->slower_because);
}

}  // namespace gridlens::ui
