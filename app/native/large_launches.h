// Runs those launches of a whole program on the GPU engine that are too large to simulate.
#pragma once

#include <functional>

#include "gpu/device/gpu.h"

namespace gridlens::native {

/// A launch of more warp instructions than this takes the simulator about a minute.
inline constexpr u64 most_simulated_work = u64{1} << 33;

/// Whether some blocks from all over the job's one launch show that it has more than `limit` warp instructions. They
/// are counted and not timed, so the answer is the same on every computer. A launch of few blocks is never large: a GPU
/// would not run it sooner.
bool is_larger_than(const Job& job, u64 limit, Control& control);

/// Is used and destroyed on one thread, as a Gpu is.
class LargeLaunches {
public:
    /// `open` is called for the first large launch, and throws Unsupported where there is no GPU. With a `limit` of 0,
    /// every launch counts as large.
    LargeLaunches(std::function<std::unique_ptr<device::Gpu>()> open, u64 limit)
        : open_(std::move(open)), limit_(limit) {}

    /// The GPU's record of a whole program's launch, with the variables and the set bytes that the simulator would have
    /// left. None for a launch that is small or refused, or if there is no GPU. Throws Unsupported, with the reason,
    /// for a large launch whose results only the simulator gets right.
    std::optional<Record> run(const Job& job, Control& control);

private:
    std::function<std::unique_ptr<device::Gpu>()> open_;  ///< empty once it has been called
    u64 limit_;
    std::unique_ptr<device::Gpu> gpu_;
};

}  // namespace gridlens::native
