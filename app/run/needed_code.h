// The least code that gives a scene's runs again.
#pragma once

#include "app/run/needed_launches.h"
#include "app/scene/excerpt.h"

namespace gridlens::run {

/// The code that the runs' kernels need, and of the rest only what is on the `shown` lines. The runs are of one scene,
/// which writes its launches out. None if the result does not compile to the same kernels without the scene's folder.
std::optional<scene::Sources> needed_code(const Runs& runs, const std::set<u32>& shown, Control& control);

}  // namespace gridlens::run
