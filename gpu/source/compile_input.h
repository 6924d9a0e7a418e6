// What a compiler is given, and the names under which its results are kept.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "gpu/base/error.h"
#include "gpu/base/numbers.h"

namespace gridlens::source {

struct CompileInput {
    std::string name = "kernel.cu";  ///< what nvcc's messages call the source
    std::string text;
    std::vector<std::filesystem::path> include_folders;
    std::map<std::string, std::string> defines;
    std::map<std::string, std::string> headers;  ///< texts by name, which are found before the include folders
    /// Only the kernels must compile: a missing header is left out, and so is host code that has an error.
    bool kernels_only = false;
    std::map<std::filesystem::path, std::string> edited_headers;  ///< texts that are read in place of these files
};

/// What a compiler left out of a source that is `kernels_only`.
struct Omissions {
    std::set<std::string> missing;      ///< the headers that were not found
    std::set<u32> include_lines;        ///< the source's lines that include them
    std::set<u32> host_lines;           ///< the source's lines of host code that did not compile
    std::set<std::string> cut_headers;  ///< the headers that have such code
};

/// PTX carries its omissions as comments on its first lines, so they are cached with it.
std::string ptx_comments(const Omissions& omissions);
Omissions omissions_in(std::string_view ptx);

/// Where Python puts a value into CUDA code and Gridlens cannot work it out, the code has a name that starts with this.
inline constexpr std::string_view python_value_prefix = "PYTHON_";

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
