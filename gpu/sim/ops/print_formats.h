// Finds what CUDA's printf would get wrong in a format, given the values that the call passes.
#pragma once

#include "gpu/sim/decoded_kernel.h"

namespace gridlens::sim {

struct FormatMistake {
    PrintfMistake kind = PrintfMistake::Unknown;
    std::string conversion;  ///< "%zu"
    u32 argument = 0;        ///< which value it takes, from 1
    u32 bytes = 0;           ///< of that value
};

/// The first mistake that changes what is printed. With no `arguments`, only the format itself is looked at.
std::optional<FormatMistake> mistake_in(std::string_view format,
                                        const std::optional<std::vector<PrintArgument>>& arguments);

}  // namespace gridlens::sim
