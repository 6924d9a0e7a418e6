#include "gpu/capture/server/refusals.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpu/base/error.h"
#include "gpu/base/text.h"
#include "gpu/capture/server/standin_headers.h"
#include "gpu/source/tokens.h"

namespace gridlens::capture {
namespace {

struct Library {
    std::string_view name;
    std::string_view headers, identifiers;  ///< how those start, with spaces between the ways
};

/// Some functions of cuBLAS and cuRAND do run, so a refusal names the function.
constexpr auto libraries =
    std::to_array<Library>({{"cuBLASLt", "cublasLt", "cublasLt"},
                            {"cuBLASXt", "cublasXt", "cublasXt"},
                            {"the first interface of cuBLAS, from before cublas_v2.h", "cublas.h", ""},
                            {"a function of cuBLAS", "cublas", "cublas"},
                            {"a function of cuRAND", "curand", "curand"},
                            {"cuFFT", "cufft", "cufft"},
                            {"cuSPARSE", "cusparse", "cusparse"},
                            {"cuSOLVER", "cusolver", "cusolver"},
                            {"cuDNN", "cudnn", "cudnn"},
                            {"cuTENSOR", "cutensor", "cutensor"},
                            {"CUTLASS", "cutlass/ cute/", "cutlass cute"},
                            {"NCCL", "nccl", "nccl"},
                            {"NPP", "npp", "npp nppi npps"},
                            {"NVRTC", "nvrtc", "nvrtc"},
                            {"nvJPEG", "nvjpeg", "nvjpeg"},
                            {"NVML", "nvml", "nvml"},
                            {"MPI", "mpi.h", "MPI"},
                            {"OpenCV", "opencv2/", "cv"},
                            {"OpenGL", "GL/ GLUT/ GLFW/ OpenGL/ glad/", "gl glu glut glew glfw glad"}});

struct RuntimePart {
    std::string_view mark, name;
};

/// By part of the name of a function that the stand-in runtime lacks.
constexpr auto runtime_parts = std::to_array<RuntimePart>({{"Texture", "textures"},
                                                           {"Surface", "surfaces"},
                                                           {"Array", "CUDA arrays, for textures and surfaces"},
                                                           {"ChannelDesc", "textures or surfaces"},
                                                           {"cudaGL", "OpenGL"},
                                                           {"GraphicsGL", "OpenGL"},
                                                           {"Graphics", "graphics interop, as with OpenGL"},
                                                           {"Graph", "CUDA graphs"},
                                                           {"Capture", "CUDA graphs"},
                                                           {"Peer", "several GPUs"},
                                                           {"Ipc", "memory shared between processes"},
                                                           {"Pool", "memory pools"}});

[[noreturn]] void refuse(std::string_view file, std::string_view what) {
    throw Unsupported(fmt::format("{} uses {}, which Gridlens does not support.", file, what));
}

std::string_view between(std::string_view text, std::string_view before, std::string_view after) {
    const std::size_t start = text.find(before);
    if (start == std::string_view::npos) return {};
    text.remove_prefix(start + before.size());
    const std::size_t end = text.find(after);
    return end == std::string_view::npos ? std::string_view() : text.substr(0, end);
}

bool has_header(const Library& library, std::string_view header) {
    return std::ranges::any_of(split(library.headers, ' '), [&](auto& start) { return header.starts_with(start); });
}

/// Whether `name` is `start` and then a new word, as in glClear and MPI_Init.
bool has_prefix(std::string_view name, std::string_view start) {
    if (!name.starts_with(start) || name.size() == start.size()) return false;
    const char next = name[start.size()];
    return (next >= 'A' && next <= 'Z') || (next == '_' && start == "MPI");
}

/// nvcc's front end and GCC each have their own words.
std::string_view undeclared_name(std::string_view line) {
    const std::string_view name = between(line, "identifier \"", "\" is undefined");
    return name.empty() ? between(line, "error: '", "' was not declared") : name;
}

/// The program compiles with the real header, but the empty one declares nothing. nvcc shows each line that it refuses,
/// so a name of the library is among the messages.
void refuse_emptied_library(std::string_view file, std::span<const std::string> lines, std::string_view header) {
    const Library& library = *std::ranges::find_if(libraries, [&](auto& each) { return has_header(each, header); });
    const std::vector<std::string> starts = split(lowered(header == "cublas.h" ? "cublas" : library.identifiers), ' ');
    for (const std::string& line : lines) {
        const std::size_t error = line.find(": error");
        if (error == std::string::npos && !line.starts_with(' ')) continue;
        std::string words = line.substr(error == std::string::npos ? 0 : error);
        std::ranges::replace_if(words, [](char c) { return !source::is_name_character(c); }, ' ');
        for (const std::string& name : split(words, ' ')) {
            // So glClear and GLuint are OpenGL's, and global is not.
            const auto is_of_library = [&name](const std::string& start) {
                const bool goes_on = name.size() > start.size() && name[start.size()] >= 'a';
                return lowered(name).starts_with(start) && (!goes_on || name.starts_with("GL"));
            };
            if (std::ranges::any_of(starts, is_of_library)) refuse(file, fmt::format("{} ({})", library.name, name));
        }
    }
}

/// The stand-in headers declare only what runs. A name that they do have was used without its #include.
void refuse_undeclared(std::string_view file, std::string_view name) {
    const auto declares_it = [name](const auto& header) { return source::has_name(header.second, name); };
    if (name.empty() || std::ranges::any_of(standin_headers(), declares_it)) return;
    if (has_prefix(name, "cublas") || name.starts_with("CUBLAS_"))
        refuse(file, fmt::format("a part of cuBLAS ({})", name));
    if (has_prefix(name, "nvtx")) refuse(file, fmt::format("a part of NVTX ({})", name));
    if (name.starts_with("cudaGL")) refuse(file, fmt::format("OpenGL ({})", name));
    if (name.starts_with("cudaBindTexture")) refuse(file, "textures (and CUDA 13 has no texture references either)");
}

/// Gives a function of the runtime that belongs to no part with a name, so that a later message may still name one.
std::string_view refuse_undefined(std::string_view file, std::string_view missing) {
    if (missing == "main")
        throw BadInput(fmt::format("{0} has no main(). For a kernel alone, try: gridlens inspect {0}", file));
    // A function of the user's own would be shown with its parameters.
    if (missing.find('(') != std::string_view::npos) return {};
    for (const Library& library : libraries) {
        const auto starts_it = [missing](const std::string& start) { return has_prefix(missing, start); };
        if (std::ranges::any_of(split(library.identifiers, ' '), starts_it))
            refuse(file, fmt::format("{} ({})", library.name, missing));
    }
    if (has_prefix(missing, "cu") && missing.size() >= 5) refuse(file, fmt::format("the driver API ({})", missing));
    if (!missing.starts_with("cuda")) return {};
    for (const RuntimePart& part : runtime_parts) {
        if (missing.find(part.mark) != std::string_view::npos) refuse(file, fmt::format("{} ({})", part.name, missing));
    }
    return missing;
}

}  // namespace

std::optional<std::string> absent_library_header(std::string_view messages) {
    for (const std::string& line : split(messages, '\n')) {
        const std::string_view header = between(line, "fatal error: ", ": No such file");
        // It becomes a file in the build's folder.
        if (header.find("..") != std::string_view::npos) continue;
        if (std::ranges::any_of(libraries, [&](const Library& library) { return has_header(library, header); }))
            return std::string(header);
    }
    return std::nullopt;
}

void refuse_what_is_lacking(std::string_view file, std::string_view messages, std::span<const std::string> emptied) {
    const std::vector<std::string> lines = split(messages, '\n');
    for (const std::string& header : emptied) refuse_emptied_library(file, lines, header);
    std::string_view unknown;
    for (const std::string& line : lines) {
        if (line.find("kernel launch from __device__ or __global__") != std::string::npos)
            refuse(file, "dynamic parallelism (a launch from a kernel)");
        if (line.find("\"texture\"") != std::string::npos || line.find("error: texture is not") != std::string::npos)
            refuse(file, "textures (and CUDA 13 has no texture references either)");
        if (const std::string_view library = between(line, "cannot find -l", ":"); !library.empty()) {
            throw Unsupported(fmt::format(
                "The library of -l{} is not installed, and is in no folder of -L that the build may read.", library));
        }
        refuse_undeclared(file, undeclared_name(line));
        const std::string_view function = refuse_undefined(file, between(line, "undefined reference to `", "'"));
        if (!function.empty()) unknown = function;
    }
    if (!unknown.empty()) refuse(file, fmt::format("the runtime function {}", unknown));
}

}  // namespace gridlens::capture
