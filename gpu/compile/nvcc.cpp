#include "gpu/compile/nvcc.h"

#include <fmt/format.h>

#include "gpu/platform/files.h"

namespace gridlens::compile {
namespace fs = std::filesystem;
namespace {

/// The build's own host compiler is known to suit the build's own nvcc, and conda's the nvcc beside it.
Nvcc described(const fs::path& path, const char* origin) {
    fs::path compiler = fs::absolute(path).parent_path() / "x86_64-conda-linux-gnu-c++";
    if (is_same_file(path.parent_path(), fs::path(GRIDLENS_BUILD_NVCC).parent_path()))
        compiler = GRIDLENS_BUILD_HOST_COMPILER;
    return {fs::absolute(path), is_program(compiler) ? compiler : "", origin};
}

}  // namespace

std::optional<Nvcc> find_nvcc() {
    if (const std::string setting = environment("GRIDLENS_NVCC"); !setting.empty()) {
        if (is_program(setting)) return described(setting, "GRIDLENS_NVCC");
        throw BadInput(fmt::format("GRIDLENS_NVCC is set to {}, which is not a program.", setting));
    }
    if (const auto own = installed_tool("nvcc")) return described(*own, "this installation");
    if (is_program(GRIDLENS_BUILD_NVCC)) return described(GRIDLENS_BUILD_NVCC, "this build");
    if (const fs::path found = program_on_path("nvcc"); !found.empty()) return described(found, "PATH");
    return std::nullopt;
}

Nvcc required_nvcc(std::string_view file) {
    if (const auto nvcc = find_nvcc()) return *nvcc;
    throw Unsupported(
        fmt::format("Compiling {} needs nvcc, and there is none. Put it on PATH, or set GRIDLENS_NVCC to it.", file));
}

Command nvcc_command(const Nvcc& nvcc, const std::vector<std::string>& options) {
    Command command{.arguments = {nvcc.path.string()}, .most_bytes = u64{4} << 30};
    if (!nvcc.host_compiler.empty()) command.arguments.push_back("-ccbin=" + nvcc.host_compiler.string());
    command.arguments.insert(command.arguments.end(), options.begin(), options.end());
    const std::string path = environment("PATH");
    command.environment = {"PATH=" + (path.empty() ? "/usr/bin:/bin" : path), "LC_ALL=C", "TMPDIR=."};
    if (const std::string libraries = environment("LD_LIBRARY_PATH"); !libraries.empty())
        command.environment.push_back("LD_LIBRARY_PATH=" + libraries);
    return command;
}

std::vector<fs::path> toolchain_folders(const Nvcc& nvcc) {
    std::vector<fs::path> folders;
    for (const fs::path& tool : {nvcc.path, nvcc.host_compiler.empty() ? program_on_path("gcc") : nvcc.host_compiler}) {
        std::error_code missing;
        const fs::path bin = fs::canonical(tool, missing).parent_path();
        if (missing) continue;
        // The prefix itself may be a home folder.
        for (const char* part :
             {"bin", "include", "lib", "lib64", "libexec", "nvvm", "targets", "x86_64-conda-linux-gnu"})
            folders.push_back(bin.parent_path() / part);
    }
    return folders;
}

std::string nvcc_version(const Nvcc& nvcc) {
    Control control;
    const ProcessResult result = run_process(nvcc_command(nvcc, {"--version"}), control);
    constexpr std::string_view mark = ", V";  // "release 13.0, V13.0.88"
    const std::size_t found = result.output.find(mark), start = found + mark.size();
    if (result.status != 0 || found == std::string::npos)
        throw Unsupported(fmt::format("{} does not answer --version as nvcc does.", nvcc.path.string()));
    return result.output.substr(start, result.output.find_first_not_of("0123456789.", start) - start);
}

}  // namespace gridlens::compile
