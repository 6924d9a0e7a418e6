// A compile that failed, with what nvcc's messages leave unsaid.
#pragma once

#include "gpu/source/compile_input.h"

namespace gridlens::compile {

/// The code nests deeper than nvcc follows. That is the code's fault, and yet a limit: exit status 3.
struct NestingError : source::CompileError {
    using CompileError::CompileError;
};

/// The name and the text of each file that was compiled.
using NamedTexts = std::vector<std::pair<std::string, std::string>>;

/// Throws CompileError. A character from a slide is named first, in the form of nvcc's own errors.
[[noreturn]] void throw_compile_error(const std::string& messages, const NamedTexts& files);

}  // namespace gridlens::compile
