// The states on the window's stage, and what lets the core play and navigate in them.
#pragma once

#include "app/document/document.h"
#include "app/explore/navigator.h"
#include "app/explore/player.h"
#include "app/ui/widgets/notices.h"
#include "app/ui/widgets/redraw.h"

namespace gridlens::ui {

using explore::both_panes;
using explore::LiveView;
using explore::Navigator;
using explore::PaneKind;
using explore::Player;

class WindowHost final : public explore::Host {
public:
    WindowHost(document::Document& document, Notices& notices, Redraw& redraw)
        : document_(document), notices_(notices), redraw_(redraw) {}

    const std::shared_ptr<const scene::Scene>& scene() const override { return document_.scene(); }
    scene::State& state() override { return document_.state(); }
    void tell(std::string notice) override { notices_.tell(std::move(notice)); }
    double now() const override { return ImGui::GetTime(); }
    void wake_in(double seconds) override { redraw_.in(seconds); }

private:
    document::Document& document_;
    Notices& notices_;
    Redraw& redraw_;
};

/// The views that follow the document: the main one, and the one beside it when two states are compared.
class Pictures {
public:
    Pictures(document::Document& document, run::RunService& service)
        : main(service, wake_window), beside(service, wake_window), document_(document) {}

    /// Call it every frame. While `held`, changed code is not run, because more edits are on their way.
    void follow(bool held);
    /// Whether every state that is shown has its final picture.
    bool settled() const { return main.settled() && (!document_.slide().beside || beside.settled()); }
    /// False if no run has taken long enough to be stopped.
    bool stop_runs();

    /// The user asks the speed view to run the open scene's code natively, and to time it.
    void allow_timing();
    /// Allows timing as a key or a button does. Throws BadInput unless the view on the screen offers it.
    void measure_speed();

    LiveView main, beside;

private:
    document::Document& document_;
    u64 identity_ = 0;  ///< of the work that the views show
};

}  // namespace gridlens::ui
