// What stands around the picture on a projector: a slide's cards, the chosen sliders and one line of status.
#pragma once

#include "app/document/document.h"
#include "app/figure/arrangement.h"
#include "app/ui/widgets/widgets.h"
#include "app/ui/work/display.h"
#include "app/ui/work/lesson_step.h"
#include "app/ui/work/live_view.h"
#include "app/ui/work/navigator.h"

namespace gridlens::ui {

class Presenter {
public:
    Presenter(Widgets& ui, document::Document& document, const Pictures& pictures, const Navigator& navigator,
              LessonStep& step, Display& display)
        : ui_(ui), document_(document), pictures_(pictures), navigator_(navigator), step_(step), display_(display) {}
    /// Takes its room from the sides of `area`, and leaves that of the picture.
    void draw(Rect& area);
    /// For a window that has no inspector: draws each state's shared memory off the bottom of `area`.
    void draw_shared_memory(Rect& area);

private:
    /// All that may move the picture. Sliders and steps are not among these, so the picture stays put under them.
    using Situation = std::tuple<const scene::Scene*, std::optional<std::size_t>, std::size_t, scene::ViewKind,
                                 scene::Grain, bool, bool, std::set<figure::Card>, Rect, float>;

    void draw_caption(Rect& area);
    void draw_status(Rect area);
    void draw_sliders(Rect& area);
    void arrange(std::span<const figure::Side> sides, const figure::CardChoice& choice, const Rect& share);
    void draw_cards(Rect& area, const figure::CardChoice& choice);

    Widgets& ui_;
    document::Document& document_;
    const Pictures& pictures_;
    const LiveView& view_ = pictures_.main;
    const Navigator& navigator_;
    LessonStep& step_;
    Display& display_;
    Situation situation_;
    std::optional<figure::Arrangement> arrangement_;  ///< it has room for all that the situation has shown so far
};

}  // namespace gridlens::ui
