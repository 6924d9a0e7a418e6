// A scene at one setting of its sliders, as a job for an engine.
#pragma once

#include "app/scene/scene.h"
#include "gpu/record/job.h"

namespace gridlens::scene {

/// A launch in the words of host code.
struct LaunchText {
    std::string kernel;  ///< "add"
    std::string call;    ///< "add<<<dim3(3, 2), dim3(8, 6)>>>(a, b, c, 10, 20)"
    int dimensions = 1;
    u32 first_line = 0;  ///< of the kernel, in the source
};

struct Plan {
    Job job;
    std::vector<LaunchText> launches;
};

/// Throws BadInput, with the scene's line, where the scene does not fit its kernels or a size is negative.
Plan plan_of(const Scene& scene, const Setup& setup, std::shared_ptr<const ptx::Program> program);

/// "float[10][20]"
std::string buffer_type_text(const Buffer& buffer);

}  // namespace gridlens::scene
