// The scene's name, the engine that ran, and the buttons for files, figures and presenting.
#pragma once

#include "app/document/document.h"
#include "app/ui/widgets/widgets.h"
#include "app/ui/work/pictures.h"

namespace gridlens::ui {

class TopBar {
public:
    struct Commands {
        Action present, keys, display, export_figure, copy_figure, save, open, edit, lessons, views, start_lesson;
    };

    TopBar(Widgets& ui, document::Document& document, const LiveView& view, Commands commands)
        : ui_(ui), document_(document), view_(view), commands_(std::move(commands)) {}
    void draw(Rect area);

private:
    Widgets& ui_;
    document::Document& document_;
    const LiveView& view_;
    Commands commands_;
};

}  // namespace gridlens::ui
