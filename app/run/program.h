// A scene's code as a program.
#pragma once

#include "app/scene/scene.h"
#include "gpu/compile/optimised.h"
#include "gpu/record/job.h"

namespace gridlens::run {

/// The source with the headers that the scene carries, as files that a compiler can find.
source::CompileInput with_headers(const scene::Scene& scene, source::CompileInput source);

/// `source` is from the scene's listing. It takes a lesson's PTX from the build, and other PTX from the cache or nvcc.
std::shared_ptr<const ptx::Program> compile_scene(const scene::Scene& scene, source::CompileInput source,
                                                  Control& control);

/// The same code without -G. The build has made it for the lessons that show an SM or a speed.
/// Throws CompileError, or Unsupported where there is no nvcc.
std::string optimised_ptx(const scene::Scene& scene, const source::CompileInput& source, Control& control);

/// What a kernel of that PTX takes on a GPU of this capability. Throws Unsupported, with the reason.
ptx::Usage usage_of(std::string_view ptx, const std::string& entry, int capability, Control& control);

/// Gives the job's launches their kernels' registers, where a block may be too large for those. `source` is the job's.
/// Without nvcc the registers stay unknown.
void add_registers(Job& job, const scene::Scene& scene, const source::CompileInput& source, Control& control);

}  // namespace gridlens::run
