// A scene without the launches that its shown launches do not depend on.
#pragma once

#include <set>

#include "app/run/runner.h"

namespace gridlens::run {

using Runs = std::vector<std::shared_ptr<const Outcome>>;

/// The same runs of a scene that has only the `kept` launches, which include the shown ones. The runs are of one scene,
/// which is no capture. None if a shown launch might look different, or if the launches are too large to run again.
std::optional<Runs> with_only_launches(const Runs& runs, const std::set<std::size_t>& kept, Control& control);

}  // namespace gridlens::run
