// Asks before a whole program's host code runs, and then builds and runs the program, off the UI thread.
#pragma once

#include <set>

#include "app/document/document.h"
#include "app/ui/widgets/dialog.h"
#include "gpu/base/task.h"
#include "gpu/capture/format/capture.h"

namespace gridlens::ui {

class RunDialog : public Dialog {
public:
    RunDialog(DialogHost& host, const document::Document& document) : Dialog(host, "run"), document_(document) {}
    ~RunDialog() override { stop(); }
    void open() override;

    /// Call it every frame. It gives a run once, when that has ended. A failure opens the dialog, with the reason.
    std::shared_ptr<const capture::Capture> take_run();
    /// Whether the user has run the open work, so that running it again needs no question.
    bool agreed() const { return agreed_; }
    void start();
    bool running() const { return task_ != nullptr; }
    /// Ends the program. The run still has its launches so far.
    void stop() { stop_->cancel(); }

private:
    void draw() override;
    void follow_work();

    const document::Document& document_;
    // What the user has chosen for the work of this identity.
    u64 identity_ = 0;
    bool agreed_ = false;
    std::string arguments_, input_;
    std::vector<std::filesystem::path> neighbours_;  ///< the sources beside the program that have no main()
    std::set<std::filesystem::path> chosen_;

    TaskQueue queue_{wake_window};
    std::shared_ptr<Control> stop_ = std::make_shared<Control>();
    std::unique_ptr<Future<capture::Capture>> task_;
};

}  // namespace gridlens::ui
