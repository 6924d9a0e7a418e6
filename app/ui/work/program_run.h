// Builds and runs a whole program, off the UI thread and only when the user asks.
#pragma once

#include <set>

#include "app/document/document.h"
#include "app/ui/widgets/notices.h"
#include "app/ui/widgets/redraw.h"
#include "gpu/base/task.h"
#include "gpu/capture/format/capture.h"

namespace gridlens::ui {

class ProgramRun {
public:
    /// What the user has chosen for the open work. Other work starts afresh.
    struct Request {
        bool agreed = false;  ///< the user has run the program, so running it again needs no question
        std::string arguments, input;
        std::set<std::filesystem::path> other_sources;
    };
    struct Result {
        std::shared_ptr<const capture::Capture> capture;  ///< null if the program could not be run
        std::string error;                                ///< empty if the user stopped the build
    };

    ProgramRun(const document::Document& document, Notices& notices) : document_(document), notices_(notices) {}
    ~ProgramRun() { stop(); }

    /// Ends a run of other work than the document's, and forgets the request for it.
    void follow_work();
    void start();
    bool running() const { return task_ != nullptr; }
    /// Ends the program. The result still has its launches so far.
    void stop() { stop_->cancel(); }
    /// Gives the result once, when the run has ended.
    std::optional<Result> take_result();

    Request request;

private:
    const document::Document& document_;
    Notices& notices_;
    u64 identity_ = 0;
    TaskQueue queue_{wake_window};
    std::shared_ptr<Control> stop_ = std::make_shared<Control>();
    std::unique_ptr<Future<capture::Capture>> task_;
};

}  // namespace gridlens::ui
