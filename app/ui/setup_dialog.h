// The dialog that edits a scene's sliders, buffers and launches. Nothing changes until it is applied, and what was
// typed stays if it is closed before that.
#pragma once

#include "app/guess/proposal.h"
#include "app/guess/setup_edit.h"
#include "gpu/base/worker.h"

namespace gridlens::ui {

struct App;

inline constexpr float setup_dialog_width = 1040;

struct SetupDialog {
    explicit SetupDialog(std::function<void()> wake) : worker(std::move(wake)) {}

    std::shared_ptr<const scene::Scene> scene;
    scene::Draft original, draft;  ///< that scene's, and what the fields hold
    std::string old_name;          ///< of the slider or buffer that is being renamed

    std::array<float, 3> heights{};  ///< of its parts in the last frame; a change takes a few frames to settle

    std::optional<guess::SetupProblem> problem;
    std::optional<std::pair<scene::Draft, const void*>> judged;  ///< the draft and the kernels that it is about

    Worker worker;
    Latest<std::shared_ptr<const scene::Scene>, guess::Compiled> kernels;
    std::unique_ptr<Task> proposing;  ///< gives the draft with a launch of the chosen kernel
};

void setup_dialog_body(App& app, SetupDialog& dialog);

}  // namespace gridlens::ui
