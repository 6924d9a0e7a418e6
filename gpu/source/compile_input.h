// What a compiler is given, and the names under which its results are kept.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "gpu/base/error.h"

namespace gridlens::source {

struct CompileInput {
    std::string name = "kernel.cu";  ///< what nvcc's messages call the source
    std::string text;
    std::vector<std::filesystem::path> include_folders;
    std::map<std::string, std::string> defines;
    std::map<std::string, std::string> headers;  ///< texts by name, which are found before the include folders
};

/// nvcc refused the source. The message is nvcc's own, with the user's file names and line numbers.
struct CompileError : BadInput {
    using BadInput::BadInput;
};

/// Names a source by its text and defines. Like the two keys below, it is the same on every machine.
std::string content_key(const CompileInput& input);
/// Names the source's optimised PTX.
std::string optimised_key(const CompileInput& input);
/// Names what ptxas reports of `ptx` for a compute capability.
std::string usage_key(std::string_view ptx, int capability);

}  // namespace gridlens::source
