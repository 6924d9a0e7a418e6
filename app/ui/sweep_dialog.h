// The dialog that runs the scene over ranges of its sliders, and maps where it fails.
#pragma once

#include "app/batch/sweep.h"
#include "gpu/base/worker.h"

namespace gridlens::ui {

struct App;

inline constexpr float sweep_dialog_width = 820;

/// A sweep's runs on a sheet of cells. Where runs share a cell, the worst stands for them.
struct SweepMap {
    u64 columns = 0, rows = 0;
    std::vector<u64> runs;  ///< for each cell, row by row; the last row may be short
};

/// One range wraps in rows. Of two, the first goes down and the second across.
SweepMap map_of(const batch::Sweep& sweep);

struct SweepDialog {
    explicit SweepDialog(std::function<void()> wake) : worker(std::move(wake)) {}

    std::shared_ptr<const scene::Scene> scene;  ///< that the rest is about
    std::vector<batch::Range> ranges;           ///< one or two

    std::shared_ptr<const batch::Sweep> result;
    SweepMap map;
    std::vector<std::string> summary;

    std::array<float, 2> heights{};  ///< of its parts in the last frame; a change takes a few frames to settle

    Worker worker;
    std::unique_ptr<Task> task;  ///< it goes on while the dialog is closed
};

void sweep_dialog_body(App& app, SweepDialog& dialog);

}  // namespace gridlens::ui
