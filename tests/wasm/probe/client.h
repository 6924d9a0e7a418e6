// Starts the probe, and asks it.
#pragma once

#include "gpu/platform/process.h"
#include "tests/wasm/probe/protocol.h"
#include "tests/wasm/probe/simulation.h"

namespace gridlens::test {

/// Why the probe cannot be used; empty if it can. That is $GRIDLENS_PROBE, or else the one that `./run test` builds.
/// Under $CI this is always empty, so that a missing probe fails its tests.
std::string why_no_probe();

/// The functions throw an Error with the message of what the probe threw, or if it has ended.
class Probe {
public:
    Probe();

    Simulation simulate(SimulationRequest request);
    std::string transcript_of(std::string_view bundle_bytes);

private:
    std::string ask(ProbeMessage kind, std::string_view bytes);

    Descriptor socket_;
    std::optional<Process> process_;
    std::string last_ptx_;
};

}  // namespace gridlens::test
