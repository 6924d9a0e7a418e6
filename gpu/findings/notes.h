// What is worth knowing about a launch, and is no fault.
#pragma once

#include "gpu/findings/finding.h"

namespace gridlens::findings {

std::vector<Note> notes_of(const Job& job, const Record& record);

}  // namespace gridlens::findings
