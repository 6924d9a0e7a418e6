// The card with a finding, or with the verdict on a run that has none.
#pragma once

#include "app/picture/typeset.h"

namespace gridlens::picture {

/// The findings in one line.
Run verdict_of(const run::Outcome& outcome, const Theme& theme);

/// A null `finding` draws the verdict, which is green only if the run is clean. A `brief` finding has only its title.
float draw_finding(Drawing& drawing, const run::Outcome& outcome, const findings::Finding* finding, const Style& style,
                   Spot spot, bool brief = false);

}  // namespace gridlens::picture
