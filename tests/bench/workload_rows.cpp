// The kernels that courses use, with every check on, as multiples of the time of a plain loop.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "gpu/base/error.h"
#include "gpu/base/system.h"
#include "tests/bench/rows.h"
#include "tests/bench/workloads.h"

namespace gridlens::bench {
namespace {
namespace workload_rows {

constexpr double mean_target = 15, worst_target = 100, exponentials_target = 5, two_cores_target = 1.6;

/// No `threads` stands for the loop. The samples are kept for the rows that sum the others up.
Samples times_of(std::string_view name, u32 threads) {
    if (threads > usable_cores()) throw Unsupported(fmt::format("It needs {} cores.", threads));
    static std::map<std::pair<std::string_view, u32>, Samples> known;
    Samples& samples = known[{name, threads}];
    if (!samples.empty()) return samples;
    Workload workload(name);
    workload.run_loop();
    if (threads == 0) return samples = timed(7, [&] { workload.run_loop(); });
    workload.compare(workload.simulate(threads));
    return samples = timed(5, [&] { workload.simulate(threads); }, 0);
}

double median_of(Samples samples) {
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
}

Samples multiples() {
    Samples all;
    for (const std::string_view name : course_workloads())
        all.push_back(median_of(times_of(name, 1)) / median_of(times_of(name, 0)));
    return all;
}

Samples mean_multiple() {
    const Samples all = multiples();
    double product = 1;
    for (const double multiple : all) product *= multiple;
    return {std::pow(product, 1.0 / static_cast<double>(all.size()))};
}

void add_workload(std::vector<Row>& rows, std::string_view name, double target) {
    const std::string id = fmt::format("workload/{}", name);
    rows.push_back({id,
                    fmt::format("tests/data/workloads/{}.toml, one core", name),
                    [name] { return times_of(name, 1); },
                    within_times(target),
                    {id + "-loop"}});
    rows.push_back({id + "-loop", "a serial loop with the same result", [name] { return times_of(name, 0); }});
    rows.push_back({id + "-two-cores",
                    id + " on two cores",
                    [name] { return times_of(name, 2); },
                    times_faster(two_cores_target),
                    {id}});
}

std::vector<Row> all_workload_rows() {
    std::vector<Row> rows;
    for (const std::string_view name : course_workloads()) add_workload(rows, name, worst_target);
    rows.push_back({"workload/mean",
                    "the geometric mean of the eight workloads above, as multiples of their loops",
                    mean_multiple,
                    at_most(mean_target),
                    {},
                    "times"});
    rows.push_back({"workload/worst",
                    "the largest of those multiples",
                    [] { return Samples{std::ranges::max(multiples())}; },
                    at_most(worst_target),
                    {},
                    "times"});
    add_workload(rows, "exponentials", exponentials_target);
    return rows;
}

const bool added = add_rows(all_workload_rows());

}  // namespace workload_rows
}  // namespace
}  // namespace gridlens::bench
