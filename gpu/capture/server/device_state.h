// The modelled GPU apart from its memory and its code: its limits, what its kernels have printed, and
// whether one of them has failed.
#pragma once

#include "gpu/capture/server/child.h"

namespace gridlens::capture {

/// A launch that cannot end, and the allocations that it may be waiting on, by their addresses.
struct StuckLaunch {
    std::size_t launch = 0;
    std::string kernel;
    std::vector<u64> allocations;
};

class DeviceState {
public:
    explicit DeviceState(Child& child) : child_(child) {}

    CudaError failure = CudaError::Success;  ///< how a kernel failed, which every later call then answers
    std::optional<StuckLaunch> stuck;

    u64 stack_bytes() const { return limits_.values[Limits::StackSize]; }
    std::size_t held_bytes() const { return held_output_.size(); }

    /// Takes the printed text and the fatal faults of a launch that has run.
    void add_launch(const Record& record, const LaunchShape& shape);
    /// Makes what the kernels have printed appear.
    void deliver_text();
    void reset();

    /// cudaDeviceSetLimit and cudaDeviceGetLimit, with an H100's answers.
    Values serve(const UseLimit& ask);
    [[noreturn]] static Values serve(const Lacking& ask);

private:
    struct Limits {
        enum Limit : u8 { StackSize, PrintfFifoSize };
        std::array<u64, 7> values = {1024, 8'650'752, u64{8} << 20, 2, 2048, 64, 0};  ///< by cudaLimit
        bool has_printed = false;
    };

    Child& child_;
    Limits limits_;
    std::string held_output_, held_errors_;  ///< of kernels, until a call waits for them
};

}  // namespace gridlens::capture
