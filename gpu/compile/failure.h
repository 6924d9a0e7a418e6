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

/// Only ptxas enforces the limits on __constant__ and static __shared__ data, and a compile to PTX does not run it.
/// This cheap test is false only if all of the PTX's declarations together keep to both. Other bytes may surround the
/// PTX.
bool may_exceed_memory_limits(std::string_view ptx);

/// Throws CompileError, with the cause in plain words, if ptxas's messages say that the source is past a limit.
void throw_if_past_memory_limits(std::string_view messages, std::string_view source_name);

}  // namespace gridlens::compile
