// A scene for code that has none: sliders, buffers and launches, from its kernels' signatures and from trial runs in
// the simulator. No host code is ever run.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "app/guess/kernel.h"
#include "app/run/tools.h"
#include "app/scene/draft.h"

namespace gridlens::guess {

struct Compiled {
    std::shared_ptr<const ptx::Program> program;
    std::vector<KernelFacts> kernels;
    std::vector<std::string> remarks;
};

/// Compiles the scene's code under the switches of its current slide, with an instance of each template among its
/// kernels. Throws if the code has no kernel.
Compiled compile_kernels(const scene::Scene& scene, const run::Compiler& compiler, Control& control);

/// The draft with a proposed launch of `kernel` in place of launch number `place`, or after the last. Sliders and
/// buffers that only the old launch used go with it. Throws Unsupported if the kernel can have no launch.
scene::Draft with_launch(scene::Draft draft, std::size_t place, const KernelFacts& kernel, const scene::Scene& scene,
                         Compiled compiled, Control& control);

/// Whether the code defines main(), outside comments and strings.
bool is_whole_program(std::string_view text);

/// A `proposed` scene with a launch for each kernel. Its `code` is the text as given; `set_aside` has the lines that
/// are not compiled, and `remarks` what was assumed. Throws source::CompileError with nvcc's messages, BadInput where
/// there is no kernel, and Unsupported where no kernel takes arguments that a scene can pass.
scene::Scene propose_scene(const scene::SourceCode& code, const run::Compiler& compiler, Control& control);

/// A scene whose code was edited, with a setup that fits the code; none if its setup stays as it is. A `proposed` scene
/// is proposed again, and keeps the sizes that the user stated. Any other gets new launches only for those that no
/// longer fit their kernels, and keeps its other launches, sliders, buffers, comments and deck. Throws as
/// propose_scene().
std::optional<scene::Scene> refit(const scene::Scene& edited, const run::Compiler& compiler, Control& control);

/// The scene with the user's changes to its setup. A proposal stays one if they only state the sizes of buffers.
/// Throws as scene::with_draft().
scene::Scene with_setup(const scene::Scene& scene, const scene::Draft& draft);

/// "Lines 3, 7-9 are set aside: they are not device code."; empty if there are none.
std::string set_aside_text(const scene::Scene& scene);

/// What was proposed, assumed and set aside, for a terminal; empty if nothing was.
std::string proposal_text(const scene::Scene& scene);

}  // namespace gridlens::guess
