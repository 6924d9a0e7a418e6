// What stands around the picture on a projector: a slide's caption, cards and key, the chosen sliders and the status.
#pragma once

#include "app/document/document.h"
#include "app/figure/arrangement.h"
#include "app/figure/parts.h"
#include "app/ui/widgets/widgets.h"
#include "app/ui/work/display.h"
#include "app/ui/work/lesson_step.h"
#include "app/ui/work/pictures.h"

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
    /// Where the picture and the cards of the first state were last put.
    const figure::StateArea& placed() const { return placed_; }

private:
    /// All that may move the picture. Sliders and steps are not among these, so the picture stays put under them.
    using Situation = std::tuple<const scene::Scene*, std::optional<std::size_t>, std::size_t, scene::ViewKind,
                                 scene::Grain, bool, bool, std::set<figure::Card>, Rect, float>;

    void draw_caption(Rect& area);
    /// The states in view, from left to right; none until each has its picture. They last until the next call.
    std::vector<figure::Side> shown_sides();
    std::vector<picture::Run> status_of(std::span<const figure::Side> sides) const;
    const std::vector<views::KeyEntry>& key_of(std::span<const figure::Side> sides, const Rect& area);
    float buttons_width() const;
    void draw_buttons(Rect& row);
    void draw_foot(std::span<const figure::Side> sides, Rect& area);
    void draw_sliders(Rect& area);
    void arrange(std::span<const figure::Side> sides, const figure::CardChoice& choice, const Rect& share);
    void draw_cards(std::span<figure::Side> sides, Rect& area, figure::CardChoice cards);

    Widgets& ui_;
    document::Document& document_;
    const Pictures& pictures_;
    const LiveView& view_ = pictures_.main;
    const Navigator& navigator_;
    LessonStep& step_;
    Display& display_;
    std::array<views::ShownDiagram, 2> shown_;  ///< beside, and main
    /// The key, and the diagrams and the theme that it was taken from.
    std::vector<views::KeyEntry> key_;
    std::tuple<std::shared_ptr<const views::Diagram>, std::shared_ptr<const views::Diagram>, picture::Theme> keyed_;
    /// The most height that the foot has needed, and for which pin, view and room.
    float foot_height_ = 0;
    std::tuple<std::optional<std::size_t>, scene::ViewKind, bool, Rect> footed_;
    figure::StateArea placed_;
    Situation situation_;
    std::optional<figure::Arrangement> arrangement_;  ///< it has room for all that the situation has shown so far
};

}  // namespace gridlens::ui
