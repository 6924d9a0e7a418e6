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

/// As needed_code(), with the comments in that code, for a reader who can change the settings. The runs need only their
/// plans. The code that the kernels have under the `failing` values, which give no plan, is kept too.
std::optional<scene::Sources> kernels_code(const Runs& runs, std::span<const scene::Values> failing, Control& control);

}  // namespace gridlens::figure
