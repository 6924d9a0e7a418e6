// Getting about in the main picture by keys: zooming, panning, moving the selection, and visiting findings.
#pragma once

#include "app/explore/host.h"
#include "app/explore/live_view.h"

namespace gridlens::explore {

class Navigator {
public:
    Navigator(Host& host, LiveView& view) : host_(host), view_(view) {}

    // The next three act on the active pane. `dx` and `dy` are -1, 0 or 1.
    void zoom(double factor);
    void pan(int dx, int dy);
    void move_selection(int dx, int dy);

    void switch_pane();
    void next_buffer();

    /// Selects the thread or the element that `place` names, and zooms in on it. Throws BadInput.
    void go_to(std::string_view place);
    /// Selects the example of that finding of the shown run, and zooms in on it.
    void go_to_finding(std::size_t number);
    void go_to_next_finding();

    PaneKind active_pane = PaneKind::Threads;
    /// The finding that the user last went to. A newer run may have fewer, so take it modulo their count.
    std::optional<std::size_t> visited_finding;

private:
    const picture::Pane* pane_for_keys();

    Host& host_;
    LiveView& view_;
};

}  // namespace gridlens::explore
