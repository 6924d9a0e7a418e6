// Writes the definition of error_text() to the given file, as part of the build.
#include <cuda_runtime_api.h>

#include <fstream>
#include <iomanip>
#include <string>

int main(int count, char** arguments) {
    if (count != 2) return 2;
    const auto texts = [](std::ostream& out, int code) -> std::ostream& {
        const auto error = static_cast<cudaError_t>(code);
        return out << "return {" << std::quoted(cudaGetErrorName(error)) << ", "
                   << std::quoted(cudaGetErrorString(error)) << "};\n";
    };
    std::ofstream out(arguments[1]);
    out << "#include \"gpu/capture/format/protocol.h\"\n"
        << "gridlens::capture::ErrorText gridlens::capture::error_text(CudaError code) {\n"
        << "switch (static_cast<int>(code)) {\n";
    for (int code = 0; code <= cudaErrorUnknown; ++code) {
        const std::string name = cudaGetErrorName(static_cast<cudaError_t>(code));
        if (name.starts_with("cuda")) texts(out << "case " << code << ": ", code);
    }
    texts(out << "default: ", cudaErrorUnknown + 1) << "}\n}\n";
    return out.flush() ? 0 : 1;
}
