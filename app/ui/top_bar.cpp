// The scene's name, the engine that ran, and the buttons for files, figures and presenting.
#include <fmt/format.h>

#include "app/ui/exports.h"
#include "app/ui/files.h"
#include "app/ui/panels.h"
#include "app/ui/widgets.h"

namespace gridlens::ui {

using picture::Font;

void draw_top_bar(App& app, Rect area) {
    const picture::Style& style = app.style();
    const picture::Theme& theme = style.theme;
    fill(app, area.cut_bottom(1), theme.border);
    area = area.inset(style.px(8));
    area.cut_left(style.px(8));
    label(app, area.cut_left(style.px(88)), {"Gridlens", Font::TextBold, theme.ink}, 17);

    const bool roomy = area.width() > style.px(1000), wide = area.width() > style.px(1250);
    const auto offer = [&](const std::string& text, const std::string& tip, const std::function<void(App&)>& action,
                           bool strong = false) {
        if (button(app, area.cut_right(button_width(app, text) + (roomy ? style.px(6) : 0)), text, tip, strong))
            attempt(app, action);
        area.cut_right(style.px(6));
    };
    offer("Present", "Full screen, for a projector (F5)", [](App& a) { a.presenting = true; }, true);
    offer("Keys", "Every key (?)", [](App& a) { a.open_dialog(Dialog::Keys); });
    offer("Display", "Theme, size and the presenter's sliders (Ctrl+,)", [](App& a) { a.open_dialog(Dialog::View); });
    offer("Export", "A figure as PNG, SVG or PDF (Ctrl+E)", ask_export);
    if (wide) offer("Copy figure", "To the clipboard (Ctrl+C)", copy_figure);
    offer("Save", "The code, and the scene with its pins (Ctrl+S)", save);
    offer("Open", "A .cu file, a scene, or a figure that carries one (Ctrl+O)", ask_open);
    offer("Edit", "The kernel's code (F2)", [](App& a) { a.editor.open = a.editor.focused = !a.editor.open; });

    // The arrow stays, however little of the text there is room for.
    const auto menu = [&](const std::string& text, float most, const std::string& tip, Dialog dialog) {
        const float room = most - button_width(app, " ▼");
        const std::string shown = shortened(style, {text, Font::Text}, style.text_size(13), room) + " ▼";
        if (button(app, area.cut_left(button_width(app, shown)), shown, tip)) app.open_dialog(dialog);
        area.cut_left(style.px(6));
    };
    const std::vector<scene::Slide>& pins = app.document.deck().pins;
    const bool offers_start = !app.document.pin() && !pins.empty() && scene::teaches(pins[0]);
    const std::string subject(views::title_of(app.state().view.subject));
    const std::optional<std::size_t> lesson = lesson_number(app);
    const std::string title = (lesson ? fmt::format("Lesson {} · ", *lesson + 1) : "") + app.scene().title;
    menu(title + (app.document.has_unsaved_class() ? " *" : ""),
         std::max(area.width() - button_width(app, subject) - style.px(offers_start ? 255 : 135), area.width() * 0.42F),
         "Choose a lesson (Ctrl+L)", Dialog::Lessons);
    menu(subject, area.width(), "What to show: SMs, coalescing and more (I)", Dialog::Subject);
    if (offers_start) {
        const std::string start = roomy ? "Start the lesson" : "Start";
        if (area.width() >= button_width(app, start) &&
            button(app, area.cut_left(button_width(app, start)), start, "Go through its steps (PgDn)", true))
            show_step(app, 0);
    }

    const run::Outcome* outcome = app.outcome();
    area.cut_left(style.px(8));
    area.cut_right(style.px(8));
    if (outcome == nullptr) return;
    std::string engine = "Ran on " + run::engine_text(outcome->record);
    if (const Engine kind = outcome->record.engine;
        style.width(engine, Font::Text, style.text_size(13)) > area.width()) {
        engine = kind == Engine::Simulator    ? "CPU simulator"
                 : kind == Engine::GpuInterop ? "GPU (interop)"
                                              : "GPU (host copy)";
    }
    label(app, area, {engine, Font::Text, theme.muted}, 13, picture::Align::Right);
    hit_area(app, "engine", area.cut_right(button_width(app, engine)), outcome->slower_because);
}

}  // namespace gridlens::ui
