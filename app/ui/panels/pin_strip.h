// The pinned states, in the order of the class. A click shows a pin, and a drag moves it.
#pragma once

#include "app/document/document.h"
#include "app/ui/widgets/dialog.h"
#include "app/ui/work/lesson_step.h"

namespace gridlens::ui {

class PinStrip {
public:
    PinStrip(Widgets& ui, document::Document& document, LessonStep& step, Dialog& new_pin, Dialog& caption)
        : ui_(ui), document_(document), step_(step), new_pin_(new_pin), caption_(caption) {}

    /// A lesson has its own way from step to step, so it has the strip only after toggle_in_lessons().
    bool is_shown() const;
    void toggle_in_lessons() { in_lessons_ = !in_lessons_; }
    void draw(Rect area);

private:
    void draw_chips(Rect area);

    Widgets& ui_;
    document::Document& document_;
    LessonStep& step_;
    Dialog &new_pin_, &caption_;
    bool in_lessons_ = false;
};

}  // namespace gridlens::ui
