// A kernel that both the simulator and a GPU run, a thread for each case, and how their answers are compared.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpu/ptx/program.h"
#include "tests/instructions/operands.h"
#include "tests/wasm/probe/client.h"

namespace gridlens::test {

/// An approximate answer may be off by either amount.
struct Tolerance {
    u64 last_places = 0;
    double absolute = 0;
};

/// The kernel takes two pointers: to four words of operands for each case, and to two words for its answers.
struct Trial {
    std::string name;
    std::shared_ptr<const std::string> ptx;
    std::string entry;
    std::vector<Kind> operands;
    std::vector<Kind> results;  ///< one or two
    u32 cases = 0;
    std::optional<Tolerance> tolerance;  ///< none where every bit must match
};

struct Outcome {
    std::vector<u64> answers;  ///< a word for each result of each case
    std::string printed;
};

/// Which build of the simulator runs a trial.
enum class Build : u8 { Native, Wasm };

class TrialSimulator {
public:
    explicit TrialSimulator(Build build);

    /// Throws if the simulator refuses the kernel, or blocks one of its accesses.
    Outcome run(const Trial& trial);

private:
    std::optional<Probe> probe_;
    std::shared_ptr<const std::string> parsed_;
    std::shared_ptr<const ptx::Program> program_;
};

/// Through the driver, with the PTX unchanged. Throws Unsupported where there is no GPU.
Outcome run_on_gpu(const Trial& trial);

/// "NVIDIA H100 80GB HBM3, with a driver for CUDA 13.0"
std::string gpu_description();

}  // namespace gridlens::test
