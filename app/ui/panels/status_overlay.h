// Over the picture: the message that comes and goes, and the progress of long work.
#pragma once

#include "app/ui/widgets/widgets.h"
#include "app/ui/work/exporter.h"
#include "app/ui/work/pictures.h"

namespace gridlens::ui {

class StatusOverlay {
public:
    StatusOverlay(Widgets& ui, const LiveView& view, const Exporter& exporter)
        : ui_(ui), view_(view), exporter_(exporter) {}
    void draw(Rect area);

private:
    void draw_parts(const Rect& area);
    void draw_message(const Rect& area, const std::string& text, bool is_error);

    Widgets& ui_;
    const LiveView& view_;
    const Exporter& exporter_;
};

}  // namespace gridlens::ui
