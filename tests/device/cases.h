// Jobs over the kernels in tests/data/device_kernels.cu.
#pragma once

#include "tests/device/compare.h"
#include "tests/support/kernels.h"

namespace gridlens::test {

/// The text of a file in tests/data.
const std::string& data_source(const std::string& name = "device_kernels.cu");

/// The number of the first line of device_kernels.cu that holds `text`.
u32 kernel_line(std::string_view text);

/// One launch, whose arguments are the buffers and then `scalars`.
Job make_job(std::string_view kernel, LaunchShape shape, std::vector<Buffer> buffers, const std::vector<int>& scalars);

/// For the kernels that take (in, out, n).
Job int_job(std::string_view kernel, LaunchShape shape, u64 in, u64 out, int n);

/// For the kernels that take (a, b, c, n).
Job vector_job(std::string_view kernel, u32 n, u32 block);

/// For the kernels that take (a, c, rows, cols).
Job matrix_job(std::string_view kernel, u32 rows, u32 cols, Dim3 block);

struct Case {
    std::string name;
    Job job;
    Values values = Values::Exact;
};

/// One job of every kind, at random sizes of up to about `most` elements and with random block shapes.
std::vector<Case> random_cases(u32 seed, u32 most);

}  // namespace gridlens::test
