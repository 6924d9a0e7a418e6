// What turns a job into a record. The simulator is here; app/native has the engine that uses a GPU.
#pragma once

#include "gpu/sim/simulator.h"

namespace gridlens::run {

struct Execution {
    Record record;
    std::string slower_because;  ///< why a faster path was not taken; empty on the fastest
};

/// An engine is used and destroyed on one thread.
class ExecutionEngine {
public:
    virtual ~ExecutionEngine() = default;

    /// `simulating` applies if the engine gives the job to the simulator.
    virtual Execution run(const Job& job, const sim::Options& simulating, Control& control) = 0;

    /// Why one of this engine's records must not be shown by the calling thread, which may be any; empty if it may be.
    /// Running the job again gives a sound record.
    virtual std::string flaw_in(const Record& /*record*/) const { return {}; }
};

class SimulatorEngine final : public ExecutionEngine {
public:
    Execution run(const Job& job, const sim::Options& simulating, Control& control) override {
        return {sim::run(job, control, simulating), "The simulator was asked for."};
    }
};

}  // namespace gridlens::run
