// Starts a guess from the launch that the file's own host code makes, which is the best evidence that there is.
#pragma once

#include "app/guess/trial.h"

namespace gridlens::guess {

/// Takes the host's block if a GPU accepts it, and then each axis of the grid that follows the kernel's integers.
void follow_host(const TrialRunner& runner, Guess& guess);

/// Whether the guess takes its dynamic shared memory from the host too.
bool hosts_shared(const KernelFacts& kernel, const Guess& guess);

void remark_on_host(const KernelFacts& kernel, const Guess& guess, std::vector<std::string>& remarks);

}  // namespace gridlens::guess
