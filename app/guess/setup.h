// The setups of a file's kernels, joined into one scene's.
#pragma once

#include <functional>

#include "app/guess/buffers.h"

namespace gridlens::guess {

struct Compiled {
    std::shared_ptr<const ptx::Program> program;
    std::vector<Kernel> kernels;
    std::vector<std::string> remarks;
};

using Compiler = std::function<std::shared_ptr<const ptx::Program>(const scene::Scene&)>;

/// Compiles the scene's code, with an instance of each template among its kernels. Throws if it has no kernel.
Compiled compile_kernels(const scene::Scene& scene, const Compiler& compiler);

/// A launch for each kernel that can have one. Throws Unsupported if none can.
scene::Draft draft_for_all(const scene::Scene& scene, Compiled& compiled, Control& control);

/// The draft with a proposed launch of `kernel` in place of launch number `place`, or after the last. Sliders and
/// buffers that only the old launch used go with it. Throws Unsupported if the kernel can have no launch.
scene::Draft with_launch(scene::Draft draft, std::size_t place, const Kernel& kernel, const scene::Scene& scene,
                         Compiled compiled, Control& control);

/// Gives a buffer of `draft` the size that it has in `before`, with the sliders that the size names. False if either
/// has no buffer of that name.
bool keep_size(scene::Draft& draft, const scene::Draft& before, const std::string& buffer);

/// An author's setup, with new launches only for those that no longer fit. None if they all do.
std::optional<scene::Draft> repaired_draft(const scene::Scene& scene, Compiled& compiled, Control& control);

}  // namespace gridlens::guess
