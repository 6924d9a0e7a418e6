#include "tests/wasm/probe/simulation.h"

#include "gpu/sim/simulator.h"

namespace gridlens::test {

Simulation simulate(const SimulationRequest& request) {
    using Clock = std::chrono::steady_clock;
    Simulation result;
    for (u32 time = 1; time <= request.times; ++time) {
        Control control;
        const auto start = Clock::now();
        const Record record = sim::run(request.job, control);
        result.microseconds.push_back((Clock::now() - start) / std::chrono::microseconds(1));
        if (time < request.times) continue;
        for (const Fault& fault : record.launches[0].faults)
            result.faults.push_back({fault.kind, fault.array, fault.detail});
        if (request.wants_values) result.values = record.cells.values.back();
        result.untouched = record.launches[0].buffers.back().untouched;
        result.printed = record.output;
    }
    return result;
}

}  // namespace gridlens::test
