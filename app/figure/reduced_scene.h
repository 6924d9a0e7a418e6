// The least of a scene that gives its shown runs again. The runs are of one scene, which writes its launches out.
#pragma once

#include <set>

#include "app/run/outcome.h"
#include "app/scene/excerpt.h"

namespace gridlens::figure {

using Runs = std::vector<std::shared_ptr<const run::Outcome>>;

/// The runs, made again from a scene that has only the `kept` launches, which include the shown ones. None if a shown
/// launch might look different, or if the launches are too large to run again.
std::optional<Runs> with_only_launches(const Runs& runs, const std::set<std::size_t>& kept, Control& control);

/// The code that the runs' kernels need, and of the rest only what is on the `shown` lines. None if the result does
/// not compile to the same kernels without the scene's folder.
std::optional<scene::Sources> needed_code(const Runs& runs, const std::set<u32>& shown, Control& control);

}  // namespace gridlens::figure
