// Why a program did not come to its own end.
#pragma once

#include "gpu/capture/server/child.h"
#include "gpu/capture/server/finding_log.h"

namespace gridlens::capture {

/// A crash gets a finding where the address or an earlier copy shows its cause. The current call then becomes the
/// host code that crashed.
Ending ending_of(const ProgramEnded& ended, const Child& child, SourceMap& sources, Allocations& allocations,
                 CallLog& calls, FindingLog& findings);

}  // namespace gridlens::capture
