// A scene without the launches that its shown launches do not depend on.
#pragma once

#include <set>

#include "app/run/outcome.h"

namespace gridlens::run {

using Runs = std::vector<std::shared_ptr<const Outcome>>;

/// The runs, made again from a scene that has only the `kept` launches, which include the shown ones. The runs are of
/// one scene, which writes its launches out. None if a shown launch might look different, or if the launches are too
/// large to run again.
std::optional<Runs> with_only_launches(const Runs& runs, const std::set<std::size_t>& kept, Control& control);

}  // namespace gridlens::run
