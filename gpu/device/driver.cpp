#include "gpu/device/driver.h"

#include <fmt/format.h>

#include "gpu/base/error.h"

namespace gridlens::device {

void Driver::report_missing(const char* function) {
    if (function == nullptr) {
        throw Unsupported(
            "There is no NVIDIA driver: libcuda.so.1 could not be loaded. If this computer has an NVIDIA GPU of "
            "compute capability 7.5 (Turing) or newer, install driver 580 or newer (under WSL2, in Windows).");
    }
    throw Unsupported(
        fmt::format("The NVIDIA driver is too old: it lacks {}. Driver 580 or newer helps only if the GPU has "
                    "compute capability 7.5 (Turing) or newer.",
                    function));
}

std::string error_text(CUresult result) {
    const char* name = nullptr;
    const char* text = nullptr;
    driver().error_name(result, &name);
    driver().error_text(result, &text);
    if (name == nullptr || text == nullptr) return fmt::format("error {}", static_cast<int>(result));
    return fmt::format("{} ({})", text, name);
}

void check(CUresult result, std::string_view action) {
    if (result == CUDA_SUCCESS) return;
    throw Unsupported(fmt::format("The CUDA driver could not {}: {}.", action, error_text(result)));
}

}  // namespace gridlens::device
