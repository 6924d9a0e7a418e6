// The views of SMs: blocks landing on them, warps taking turns inside one, and how many blocks fit.
#pragma once

#include "app/views/exhibit.h"

namespace gridlens::views {

/// The measured placement where a GPU ran the launch and the knobs ask for no other; else the model.
std::shared_ptr<const Exhibit> study_sms(const run::Frame& frame, Memo& memo, Control& control);

/// A GPU ran the launch, and did not refuse it.
std::shared_ptr<const Exhibit> study_placement(const run::Frame& frame, Memo& memo, std::vector<Knob> knobs);

std::shared_ptr<const Exhibit> study_warps(const run::Frame& frame, Memo& memo, Control& control);

std::shared_ptr<const Exhibit> study_occupancy(const run::Frame& frame, Memo& memo, Control& control);

}  // namespace gridlens::views
