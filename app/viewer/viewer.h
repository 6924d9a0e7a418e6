// All that a page does besides painting: it takes commands, runs the kernels, and says what to show.
#pragma once

#include "app/page/bundle.h"
#include "app/viewer/stage_painter.h"

namespace gridlens::viewer {

class Viewer {
public:
    /// The bundle and the tools must outlive the viewer.
    Viewer(const page::Bundle& bundle, const run::Tools& tools, ProgressListener listener)
        : bundle_(bundle), tools_(tools), listener_(std::move(listener)) {}

    /// Carries out the commands in order, and describes the page as it then is. A command that fails gives a notice,
    /// and one whose widget has gone is dropped. Besides the widgets' and the cards' names, a command may be:
    /// "open" with an address, "pin" with a number, "key" with a name of keys(), and the pointer's "point", "leave",
    /// "click", "drag" and "zoom". Throws an Error only where not even the first scene can be read.
    Reply answer(const Request& request);

private:
    void open(const std::string& text, const Request& request);
    void carry_out(const Command& command, const Request& request);
    bool take_pointer(const Command& command);
    void press_key(const std::string& name, const Request& request);
    /// False if there is no such widget.
    bool use_widget(const Command& command, const Request& request);
    /// The reply's widgets, as the last run leaves them.
    Reply controls(const Request& request);

    const page::Bundle& bundle_;
    const run::Tools& tools_;
    ProgressListener listener_;
    std::size_t entry_ = 0;
    std::unique_ptr<Session> session_;
    std::unique_ptr<StagePainter> stage_;
    std::weak_ptr<const run::Outcome> painted_;  ///< the run that the stage was last laid out for
};

}  // namespace gridlens::viewer
