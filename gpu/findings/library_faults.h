// Faults in the code and the memory of Thrust, CUB and cuRAND: which of them are the user's, and their causes.
#pragma once

#include "gpu/findings/clues.h"

namespace gridlens::findings {

/// The name of the memory that Thrust allocates for itself during a call.
inline constexpr std::string_view temporary_storage = "temporary storage";

/// Whether the fault is part of how a library's own kernel works: its blocks look back at each other's partial
/// results, and it carries the unset padding of a partial tile along. A fault in a functor or a user's array is not.
bool is_librarys_own(const Fault& fault, const Clues& clues);

/// The cause of a race or an unset read in CUB's TempStorage or in cuRAND's states. Empty for any other array.
std::string cause_in_library_memory(const Clues& clues, const Fault& fault);

}  // namespace gridlens::findings
