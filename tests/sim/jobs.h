// Short ways to make and run the simulator's test jobs.
#pragma once

#include <gmock/gmock.h>

#include "gpu/sim/simulator.h"
#include "tests/support/kernels.h"

namespace gridlens::test {

/// One launch, whose arguments are the buffers and then `scalars`.
inline Job job_of(std::string_view source, std::string_view kernel, LaunchShape shape, std::vector<Buffer> buffers,
                  const std::vector<int>& scalars = {}) {
    Job job = {program(source), std::move(buffers)};
    Launch launch = {entry(*job.program, kernel), shape};
    for (std::size_t buffer = 0; buffer < job.buffers.size(); ++buffer) launch.arguments.push_back(pointer(buffer));
    for (const int value : scalars) launch.arguments.push_back(scalar(value));
    job.launches.push_back(launch);
    return job;
}

inline Record simulate(const Job& job) {
    Control control;
    return sim::run(job, control);
}

template <class T = int>
std::vector<T> values(const Record& record, std::size_t buffer = 0) {
    return record.cells.values[buffer]->cells<T>();
}

/// The number of the line of `source` that holds `text`.
inline u32 line_of(std::string_view source, std::string_view text) {
    const std::size_t at = source.find(text);
    EXPECT_NE(at, std::string_view::npos) << text;
    return 1 + static_cast<u32>(std::ranges::count(source.substr(0, at), '\n'));
}

}  // namespace gridlens::test
