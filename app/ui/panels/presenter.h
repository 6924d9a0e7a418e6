// What stands around the picture on a projector: the code, the chosen sliders and one line of status.
#pragma once

#include "app/document/document.h"
#include "app/ui/widgets/widgets.h"
#include "app/ui/work/display.h"
#include "app/ui/work/lesson_step.h"
#include "app/ui/work/live_view.h"
#include "app/ui/work/navigator.h"

namespace gridlens::ui {

class Presenter {
public:
    Presenter(Widgets& ui, document::Document& document, const LiveView& view, const Navigator& navigator,
              LessonStep& step, Display& display)
        : ui_(ui), document_(document), view_(view), navigator_(navigator), step_(step), display_(display) {}
    /// Takes its room from the bottom and the right of `area`.
    void draw(Rect& area);

private:
    void draw_status(Rect area);
    void draw_sliders(Rect& area);
    void draw_column(const Rect& area);
    void draw_visited_finding(picture::Drawing& drawing, const Rect& area);

    Widgets& ui_;
    document::Document& document_;
    const LiveView& view_;
    const Navigator& navigator_;
    LessonStep& step_;
    Display& display_;
};

}  // namespace gridlens::ui
