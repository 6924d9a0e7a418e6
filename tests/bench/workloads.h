// The scenes of tests/data/workloads, each with a plain serial loop that computes the same result.
#pragma once

#include <span>
#include <string_view>

#include "gpu/record/record.h"

namespace gridlens::bench {

/// The workloads whose mean has a target. "exponentials" is one more.
std::span<const std::string_view> course_workloads();

/// The kernel and the loop start from the same inputs, which are in memory already. The last buffer is the result.
class Workload {
public:
    explicit Workload(std::string_view name);

    Record simulate(u32 threads) const;
    void run_loop();
    /// Throws unless the record has no fault, and has the result of the latest run_loop().
    void compare(const Record& record) const;

private:
    std::string_view name_;
    Job job_;
    int n_ = 0;
    std::vector<std::byte> result_;
};

}  // namespace gridlens::bench
