// What the kernel says of a process, or of one of its threads.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include "gpu/base/numbers.h"

namespace gridlens {

struct ProcessState {
    bool is_asleep = false;                      ///< waiting for something other than a processor or the disk
    std::chrono::milliseconds processor_time{};  ///< with that of the children that have been waited for
    u64 resident_bytes = 0;
};

/// `folder` is /proc/PID or /proc/PID/task/TID. None if the process has gone.
std::optional<ProcessState> process_state(const std::filesystem::path& folder);

}  // namespace gridlens
