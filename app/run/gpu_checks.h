// A GPU gives the picture, and the simulator gives the verdict. So a verdict does not depend on the engine.
#pragma once

#include "app/run/outcome.h"

namespace gridlens::run {

/// The simulator's run of a job that a GPU has run.
struct Simulation {
    std::optional<Record> record;
    std::string failure;  ///< why there is no record
};

/// Runs the job in the simulator, on any thread.
Simulation simulation_of(const Job& job, Control& control);

/// The simulation, if the job is so small that the picture can wait for it.
std::optional<Simulation> quick_simulation_of(const Job& job, Control& control);

/// The GPU's outcome with its final verdict, which is "not judged" if the simulator could not run the job. The calling
/// thread must be able to read the GPU's cells.
std::shared_ptr<const Outcome> checked(const Outcome& on_gpu, const Simulation& simulation, Control& control);

}  // namespace gridlens::run
