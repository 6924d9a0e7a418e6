// A scene's code as a program.
#pragma once

#include "app/scene/scene.h"
#include "gpu/compile/compiler.h"

namespace gridlens::document {

/// `source` is from the scene's listing. It takes a lesson's PTX from the build, and other PTX from the cache or nvcc.
std::shared_ptr<const ptx::Program> compile_scene(const scene::Scene& scene, compile::Source source, Control& control);

}  // namespace gridlens::document
