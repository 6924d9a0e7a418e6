// The bar under the picture: step, play, the grain, and the scrubber.
#pragma once

#include "app/document/document.h"
#include "app/ui/widgets/dialog.h"
#include "app/ui/work/pictures.h"

namespace gridlens::ui {

class TimelineBar {
public:
    TimelineBar(Widgets& ui, document::Document& document, LiveView& view, Player& player, Dialog& pin)
        : ui_(ui), document_(document), view_(view), player_(player), pin_(pin) {}
    void draw(Rect area, bool offers_pin);

private:
    void draw_scrubber(const Rect& area);

    Widgets& ui_;
    document::Document& document_;
    LiveView& view_;
    Player& player_;
    Dialog& pin_;
    bool by_tick_ = false;  ///< the scrubber runs over the ticks of one wave
};

}  // namespace gridlens::ui
