// The band above the picture during a lesson: the way through the steps, the step's words, and what there is to do.
#pragma once

#include "app/course/paragraphs.h"
#include "app/document/document.h"
#include "app/ui/widgets/widgets.h"
#include "app/ui/work/lesson_step.h"
#include "app/ui/work/work_opener.h"

namespace gridlens::ui {

class LessonPanel {
public:
    struct Commands {
        Action edit_code, toggle_pin_strip, choose_lesson;
    };

    LessonPanel(Widgets& ui, document::Document& document, LessonStep& step, WorkOpener& opener, Commands commands)
        : ui_(ui), document_(document), step_(step), opener_(opener), commands_(std::move(commands)) {}

    // Each takes its room from the top of `area`, and none where the slide is no step.
    void draw(Rect& area, float left_width, float right_width);
    /// Draws only the words, large, for presenting.
    void draw_words(Rect& area);

private:
    Rect take_band(Rect& area, float least, bool words_only);
    void need_height(float height);
    void draw_step_chips(Rect row);
    void draw_way(Rect area);
    course::Paragraph headline() const;
    float draw_step(Rect area, float right_width);
    void draw_answer_box(Rect& area);
    void draw_exercise_buttons(Rect& area);
    void draw_feedback(Rect& area);

    Widgets& ui_;
    document::Document& document_;
    LessonStep& step_;
    WorkOpener& opener_;
    Commands commands_;
    float height_ = 0;                          ///< only grows within a step, so that the picture stays put
    std::tuple<u64, float, float, bool> room_;  ///< the step, width, scale and mode that the height is for
};

}  // namespace gridlens::ui
