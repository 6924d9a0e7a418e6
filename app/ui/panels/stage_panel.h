// The middle of the window: the picture, or two side by side, and what the mouse does to them.
#pragma once

#include "app/document/document.h"
#include "app/ui/editor/code_status.h"
#include "app/ui/widgets/dialog.h"
#include "app/ui/work/pictures.h"

namespace gridlens::ui {

class StagePanel {
public:
    enum class Mode : u8 { Plain, BesideEditor, Presenting };

    StagePanel(Widgets& ui, document::Document& document, Pictures& pictures, Navigator& navigator,
               const CodeStatus& code, Dialog& go_to)
        : ui_(ui), document_(document), pictures_(pictures), navigator_(navigator), code_(code), go_to_(go_to) {}
    /// The caption stands above the picture, and the legend and the lanes below.
    void draw(Rect area, Mode mode);

private:
    void draw_views(Rect area, Mode mode);
    void draw_view(scene::State& state, LiveView& view, Rect area, const std::string& title, Mode mode);
    std::string draw_mapping(scene::State& state, LiveView& view, Rect area, const std::string& title, Mode mode);
    void draw_hardware_view(scene::State& state, const views::ShownDiagram& shown, Rect area, const std::string& title);
    void draw_unfinished(const run::Frame& frame, Rect area);
    void draw_lanes_below(const LiveView& view, Rect& area);
    void draw_problem(Rect area, const std::string& problem, bool over_picture);
    void take_mouse(scene::State& state, LiveView& view, PaneKind kind);
    void take_mouse_on_others(scene::State& state, LiveView& view);

    Widgets& ui_;
    document::Document& document_;
    Pictures& pictures_;
    Navigator& navigator_;
    const CodeStatus& code_;
    Dialog& go_to_;
    /// For the main view and the other: the width that the lanes were last given, and the most height they took at it.
    std::array<Point, 2> lanes_room_;
};

}  // namespace gridlens::ui
