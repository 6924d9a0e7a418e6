// The sizes that a browser's tab can hold. The viewer refuses larger ones, and the export warns of them.
#pragma once

#include "gpu/record/job.h"

namespace gridlens::page {

inline constexpr u64 most_page_threads = u64{1} << 24;   ///< in one launch
inline constexpr u64 most_page_elements = u64{1} << 24;  ///< in one buffer
inline constexpr u64 most_page_bytes = u64{768} << 20;   ///< of a run's buffers and cells

/// Throws Unsupported, naming the limit, for a job that is past one.
void check_limits(const Job& job);

}  // namespace gridlens::page
