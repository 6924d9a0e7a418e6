#include "app/ui/panels/question_bar.h"

#include <fmt/format.h>

namespace gridlens::ui {

void QuestionBar::draw(Rect& area) {
    const std::vector<std::filesystem::path>& abandoned = autosave_.abandoned();
    if (!outside_.conflict() && abandoned.empty()) return;
    Rect bar = area.cut_top(ui_.px(38));
    ui_.fill(bar, ui_.theme.warning_wash);
    bar = bar.inset(ui_.px(6));
    bar.cut_left(ui_.px(10));
    std::string text = "Another program has changed this work's file, and there are unsaved edits here too.";
    if (outside_.conflict()) {
        if (ui_.button_right(bar, 6, "Keep mine", "Save then replaces the file (Shift+F9)"))
            ui_.attempt([&] { outside_.overrule(); });
        if (ui_.button_right(bar, 0, "Load the file", "Undo brings your edits back (F9)"))
            ui_.attempt([&] { outside_.load(); });
    } else {
        if (std::exchange(offered_, abandoned.front()) != abandoned.front()) {
            title_ = offered_.filename();  // if the copy is damaged, restoring it says how
            ui_.notices.failure_of([&] { title_ = autosave_.abandoned_scene().title; });
        }
        text = fmt::format("Unsaved work on “{}” has been kept.", title_);
        if (abandoned.size() > 1) text += fmt::format(" This is the latest of {}.", abandoned.size());
        if (ui_.button_right(bar, 6, "Discard", "Delete that work (Ctrl+Shift+R)"))
            ui_.attempt([&] { autosave_.discard_abandoned(); });
        if (ui_.button_right(bar, 0, "Restore", "Open that work (Ctrl+R)", true))
            ui_.attempt([&] { opener_.restore_abandoned(); });
    }
    ui_.label(bar, ui_.plain(text), 13);
}

}  // namespace gridlens::ui
