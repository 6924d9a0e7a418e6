// The dialog that runs the scene over ranges of its sliders, and maps where it fails.
#pragma once

#include "app/batch/sweep.h"
#include "app/document/document.h"
#include "app/ui/widgets/dialog.h"
#include "gpu/base/task.h"

namespace gridlens::ui {

/// A sweep's runs on a sheet of cells. Where runs share a cell, the worst stands for them.
struct SweepMap {
    u64 columns = 0, rows = 0;
    std::vector<u64> runs;  ///< for each cell, row by row; the last row may be short
};

class SweepDialog : public Dialog {
public:
    SweepDialog(DialogHost& host, document::Document& document) : Dialog(host, "sweep", 820), document_(document) {}

    /// Null until a sweep of the open scene has ended.
    const batch::Sweep* result() const { return result_.get(); }
    /// Null unless a sweep is under way. A sweep goes on while the dialog is closed.
    const Task* task() const { return task_.get(); }
    void cancel() { task_.reset(); }

private:
    void draw() override;
    void collect_result();
    void draw_range(std::size_t row);
    void draw_run_button();
    void draw_result();

    document::Document& document_;
    std::shared_ptr<const scene::Scene> scene_;  ///< that the rest is about
    std::vector<batch::Range> ranges_;           ///< one or two
    std::shared_ptr<const batch::Sweep> result_;
    SweepMap map_;
    std::vector<std::string> summary_;
    std::array<float, 2> heights_{};  ///< of the parts in the last frame; a change takes a few frames to settle
    TaskQueue queue_{wake_window};
    std::unique_ptr<Future<batch::Sweep>> task_;
};

}  // namespace gridlens::ui
