// The states on the stage, following the document: the main one, and the one beside it when two are compared.
#pragma once

#include "app/document/document.h"
#include "app/ui/work/live_view.h"

namespace gridlens::ui {

class Pictures {
public:
    Pictures(document::Document& document, run::RunService& service)
        : main(service), beside(service), document_(document) {}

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
