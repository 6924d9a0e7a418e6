// The page's main picture, or two of them, and what the pointer does there.
#pragma once

#include "app/viewer/messages.h"
#include "app/viewer/session.h"

namespace gridlens::viewer {

/// Text is measured in the embedded fonts. A character that they lack is given one em, and the browser finds a font.
picture::Style style_for(const Screen& screen);

/// The marks, ready to paint, and their words in the order of painting.
Picture picture_of(const picture::Drawing& drawing, const picture::Style& style, float width, float height);

class StagePainter {
public:
    explicit StagePainter(Session& session) : session_(session) {}

    /// The picture is taller than the screen's stage where it must be. Call Session::follow() first.
    Stage paint(const Screen& screen);

    // These act on the picture that was painted last.
    void point_at(std::optional<picture::Point> point);
    void click(picture::Point point);
    void drag(picture::Point from, picture::Point by);
    void zoom(picture::Point anchor, double factor);

private:
    struct Side {
        explore::LiveView& view;
        scene::State& state;
        picture::Rect area;
        std::vector<views::Hotspot> hotspots;
    };

    /// Gives the height that it took, which is the area's or more.
    float paint_side(picture::Drawing& drawing, picture::Style style, Side& side, const std::string& title);
    void paint_mapping(picture::Drawing& drawing, const picture::Style& style, Side& side, const std::string& title);
    float paint_pair(picture::Drawing& drawing, const picture::Style& style, picture::Rect area);
    void paint_hotspot(picture::Drawing& drawing, const picture::Style& style, Stage& stage);
    /// Null where there is no picture of the present state.
    Side* side_at(picture::Point point);

    Session& session_;
    std::vector<Side> sides_;
    std::optional<picture::Point> pointer_;
    bool dragging_ = false;
    /// The width that the lanes' card was last given, and the most height it took at that, so that the picture stays
    /// put.
    picture::Point lanes_room_;
};

}  // namespace gridlens::viewer
