// A scene for code that has none: sliders, buffers and launches, from its kernels' signatures and from trial runs in
// the simulator. No host code is ever run.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "app/guess/setup.h"
#include "app/run/tools.h"

namespace gridlens::guess {

/// Its name, text, path and folder.
using Code = scene::Code;

/// As guess::compile_kernels(), under the switches of the current slide.
guess::Compiled compile_kernels(const scene::Scene& scene, const run::Compiler& compiler, Control& control);

/// Whether it defines main(), outside comments and strings.
bool is_whole_program(std::string_view text);

/// A `proposed` scene with a launch for each kernel. Its `code` is the text as given; `set_aside` has the lines that
/// are not compiled, and `remarks` what was assumed. Throws source::CompileError with nvcc's messages, BadInput where
/// there is no kernel, and Unsupported where no kernel takes arguments that a scene can pass.
scene::Scene propose_scene(const Code& code, const run::Compiler& compiler, Control& control);

/// For a scene whose code was edited; none if its setup stays as it is. A `proposed` scene is proposed again, and keeps
/// the sizes that the user stated. Any other gets new launches only for those that no longer fit their kernels, and
/// keeps its other launches, sliders, buffers, comments and deck. Throws as propose_scene().
std::optional<scene::Scene> refit(const scene::Scene& edited, const run::Compiler& compiler, Control& control);

/// The scene with the user's changes to its setup. A proposal stays one if they only state the sizes of buffers.
/// Throws as scene::with_draft().
scene::Scene with_setup(const scene::Scene& scene, const scene::Draft& draft);

/// "Lines 3, 7-9 are set aside: they are not device code."; empty if there are none.
std::string set_aside_text(const scene::Scene& scene);

/// What was proposed, assumed and set aside, for a terminal; empty if nothing was.
std::string proposal_text(const scene::Scene& scene);

}  // namespace gridlens::guess
