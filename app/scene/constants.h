// Sliders for compile-time constants: how their values get into the code and into a kernel's template arguments.
#pragma once

#include "app/scene/scene.h"
#include "gpu/source/compile_input.h"

namespace gridlens::scene {

/// The values of the sliders that are constants.
Values constants_of(const Scene& scene, const Values& values);

/// The code with these values in place of those that it gives the same names, in a #define, a const or constexpr
/// variable or an enum. Every line keeps its number.
std::string with_constants(std::string_view code, const Values& constants);

/// Makes a macro of each constant that the source does not declare. The source then refuses to compile if one of its
/// headers gives that macro another value.
void define_constants(source::CompileInput& input, const Values& constants);

/// Whether a template argument of the launch's kernel uses one of the scene's constants.
bool names_constant(const Scene& scene, const LaunchSpec& launch);

/// The kernel's name, with each template argument that uses a constant worked out: "sum<TILE / 2>" as "sum<8>".
std::string kernel_name(const LaunchSpec& launch, const Values& constants);

}  // namespace gridlens::scene
