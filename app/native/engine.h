// The choice between the attached GPU and the simulator.
#pragma once

#include "app/native/large_launches.h"
#include "app/run/runner.h"

namespace gridlens::native {

enum class EngineChoice : u8 { Auto, Gpu, Cpu };

/// A runner with this computer's tools. With `gl`, it belongs to the thread that has those buffers' GL context.
std::unique_ptr<run::Runner> make_runner(EngineChoice choice, std::shared_ptr<device::GlBuffers> gl = nullptr);

/// What runs a whole program's large launches, or with EngineChoice::Gpu all that it can. Null if only the simulator
/// runs them. With EngineChoice::Gpu, this throws Unsupported where there is no GPU.
std::unique_ptr<LargeLaunches> make_large_launches(EngineChoice choice);

/// The GPU's record; or the simulator's, if some thread loops for very long and the simulator soon gets to the end.
/// One thread is many times slower on a GPU, where an endless loop would take ten seconds to use up its budget.
Record run_unless_stuck(device::Gpu& gpu, const Job& job, Control& control);

/// Whether some launch has many threads that all run the same loops over the same elements. Recording their races
/// would keep a GPU busy for minutes, so EngineChoice::Auto simulates the job.
bool repeats_itself(const Job& job);

}  // namespace gridlens::native
