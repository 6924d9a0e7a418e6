// The words for a race between the host and a stream, or between two streams.
#pragma once

#include "gpu/findings/finding.h"
#include "gpu/model/host_races.h"

namespace gridlens::model::host {

/// A finding of the host code, with no line. `allocated` is such as " on line 9", where the name needs that.
findings::Finding race_finding(const Race& race, const std::string& array, std::string_view allocated = {});

}  // namespace gridlens::model::host
