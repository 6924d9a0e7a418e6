// The limits on __constant__ and static __shared__ data. Only ptxas enforces them, and a compile to PTX does not run
// it.
#pragma once

#include <string_view>

namespace gridlens::compile {

/// Cheap, and false only if all of the PTX's declarations together keep to both limits. Other bytes may surround the
/// PTX.
bool may_exceed_memory_limits(std::string_view ptx);

/// Throws CompileError, with the cause in plain words, if ptxas's messages say that the source is past a limit.
void throw_if_past_memory_limits(std::string_view messages, std::string_view source_name);

}  // namespace gridlens::compile
