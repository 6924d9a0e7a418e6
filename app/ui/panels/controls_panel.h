// The left panel: the scene's sliders and switches, the grid, the colouring, and the launch in numbers.
#pragma once

#include "app/document/document.h"
#include "app/ui/panels/program_panel.h"
#include "app/ui/work/pictures.h"

namespace gridlens::ui {

class ControlsPanel {
public:
    ControlsPanel(Widgets& ui, document::Document& document, const LiveView& view, ProgramPanel& program, Dialog& setup,
                  Dialog& sweep)
        : ui_(ui), document_(document), view_(view), program_(program), setup_(setup), sweep_(sweep) {}
    void draw(Rect area);

    // What the panel's keys do.
    void next_launch();
    void next_grid_mode();
    void flip_switch(std::size_t number);

private:
    void draw_launches(Rect& area);
    void draw_sliders(Rect& area, std::string_view title);
    void draw_grid(Rect& area);
    void draw_hand_grid(Rect line);
    void draw_colouring(Rect& area);
    void draw_counts(Rect& area);

    Widgets& ui_;
    document::Document& document_;
    const LiveView& view_;
    ProgramPanel& program_;
    Dialog &setup_, &sweep_;
};

}  // namespace gridlens::ui
