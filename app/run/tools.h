// What running a scene needs from a computer besides the simulator. The core has only the PTX that the build made for
// the lessons; app/native has nvcc, timing and the driver. Any thread may use a tool.
#pragma once

#include <span>

#include "app/scene/scene.h"
#include "gpu/base/control.h"
#include "gpu/measure/timings.h"
#include "gpu/model/occupancy.h"
#include "gpu/ptx/usage.h"
#include "gpu/source/compile_input.h"

namespace gridlens::run {

/// Each result is taken from the lessons' precompiled code if that has it. The functions throw source::CompileError,
/// or Unsupported where the result needs a compiler that is missing.
class Compiler {
public:
    virtual ~Compiler() = default;

    /// The scene's code under the switches in `values`.
    std::shared_ptr<const ptx::Program> program(const scene::Scene& scene, const scene::Values& values,
                                                Control& control) const;
    std::shared_ptr<const ptx::Program> program(const source::CompileInput& input, Control& control) const;
    /// The text that program() reads.
    std::string debug_ptx(const source::CompileInput& input, Control& control) const;
    /// The code as a release build has it, without -G.
    std::string optimised_ptx(const source::CompileInput& input, Control& control) const;
    /// What a kernel of optimised PTX takes on a GPU of this compute capability.
    ptx::Usage usage(std::string_view ptx, const std::string& entry, int capability, Control& control) const;
    /// The text that usage() reads.
    std::string usage_text(std::string_view ptx, int capability, Control& control) const;

    /// Whether code that is not precompiled can be compiled.
    virtual bool is_installed() const = 0;
    /// The headers that the scene carries, and those at or below its folder that any #include names.
    virtual scene::Headers local_headers(const scene::Scene& scene) const = 0;

protected:
    enum class Build : u8 { Debug, Optimised };
    /// What app/precompile wrote under this key, if anything.
    virtual std::optional<std::string> precompiled(std::string_view key) const;
    virtual std::string compile(const source::CompileInput& input, Build build, Control& control) const = 0;
    /// What `ptxas -v` prints.
    virtual std::string usage_report(std::string_view ptx, int capability, Control& control) const = 0;
};

/// Runs kernels natively, with no guards. The functions throw an Error, with the reason, where they cannot.
class Stopwatch {
public:
    virtual ~Stopwatch() = default;

    /// The job's kernels inside a loop over their threads, compiled for one core of the CPU.
    virtual std::string cpu_loop(const source::CompileInput& input, const Job& job, Control& control) const = 0;
    /// Throws unless the attached GPU can run what Gridlens compiles.
    virtual void require_usable_gpu() const = 0;
    /// `code` is from cpu_loop(), or is optimised PTX. The jobs differ only in their sizes, and come smallest first.
    virtual measure::Timings time(measure::Processor processor, std::string_view code, std::span<const Job> jobs,
                                  std::span<const measure::Traffic> traffic, measure::TimingLimits limits,
                                  Control& control) const = 0;
};

struct AttachedGpu {
    std::optional<model::GpuModel> model;
    std::string missing_because;
};

/// The tools last as long as the program.
struct Tools {
    const Compiler& compiler;
    const Stopwatch& stopwatch;
    const AttachedGpu& (*attached_gpu)();  ///< a function, because asking the driver takes time
};

/// The precompiled lessons, and nothing else.
const Tools& core_tools();

}  // namespace gridlens::run
