// The flags of an nvcc line, as far as they matter to a whole program's build. nvcc hands its arguments to a shell, so
// a flag is never passed on as it was typed. It is looked up in a table, and its value is checked.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gridlens::compile {

struct BuildFlags {
    std::optional<int> standard;    ///< of C++: 17
    std::optional<int> capability;  ///< the highest that the flags name: 80 for sm_80
    bool all_cuda = false;          ///< -x cu
    bool per_thread_streams = false;
    std::string output_name;                  ///< of -o. No such file is written.
    std::vector<std::string> device_options;  ///< for nvcc
    std::vector<std::string> host_options;    ///< for the host compiler, when it compiles and when it links
    std::vector<std::string> libraries;       ///< "z" for -lz. CUDA's own are left out.
    std::vector<std::filesystem::path> library_folders;
};

struct NvccFlag {
    std::string name;  ///< in its usual spelling: "-arch"
    std::string value;
};

/// Takes one flag, with its value, off the front of `words`. None if the first word is no flag that Gridlens knows.
/// Throws BadInput if the value is missing.
std::optional<NvccFlag> take_nvcc_flag(std::span<const std::string>& words);

/// Throws BadInput for a value that the flag cannot have. -I and -D are left to the caller.
void apply(const NvccFlag& flag, BuildFlags& flags);

/// The names of all flags, for suggestions.
std::vector<std::string> nvcc_flag_names();

}  // namespace gridlens::compile
