// Chooses the arguments with which a kernel template runs.
#pragma once

#include <functional>

#include "app/guess/source.h"
#include "gpu/base/control.h"
#include "gpu/ptx/program.h"

namespace gridlens::guess {

/// Compiles the code with that instance in it. Throws source::CompileError.
using InstanceCompiler = std::function<std::shared_ptr<const ptx::Program>(const std::string& instance)>;

/// An instance such as "scale<float, 16>". One of `stated` comes first, and then the arguments that `code` itself gives
/// the template. For the rest, names suggest values, and assertions and trial runs decide between them. Throws
/// source::CompileError if no instance compiles.
std::string choose_instance(const Definition& kernel, std::string_view code, std::vector<std::string> stated,
                            const InstanceCompiler& compile, Control& control);

}  // namespace gridlens::guess
