#include "gpu/device/attached.h"

#include <fmt/format.h>

#include <array>

#include "gpu/base/error.h"
#include "gpu/device/driver.h"

namespace gridlens::device {

model::GpuModel attached_gpu() {
    const CUresult started = driver().init(0);
    if (started == CUDA_ERROR_NO_DEVICE) throw Unsupported("The NVIDIA driver is installed, but it finds no GPU.");
    check(started, "start");
    CUdevice first = 0;
    std::array<char, 256> name{};
    check(driver().device(&first, 0), "find a GPU");
    check(driver().device_name(name.data(), name.size(), first), "describe the GPU");
    const auto asked = [first](CUdevice_attribute which) {
        int value = 0;
        check(driver().device_attribute(&value, which, first), "describe the GPU");
        return static_cast<u32>(value);
    };
    // Clocks come in kilohertz and the bus in bits; memory transfers twice a clock.
    const double transfers = 2e3 * asked(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
    const auto major = static_cast<int>(asked(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));
    return {.name = name.data(),
            .major = major,
            .minor = static_cast<int>(asked(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)),
            .threads = asked(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
            .shared_bytes = asked(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
            .opt_in_bytes = asked(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
            // Drivers before CUDA 11 refuse this question, and GPUs before 8.0 reserve nothing.
            .reserved_bytes = major < 8 ? 0 : asked(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK),
            .sms = asked(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
            .l2_bytes = asked(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
            .clock_hertz = 1e3 * asked(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
            .memory_bytes_per_second = transfers * asked(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8};
}

void require_usable_gpu() {
    const model::GpuModel gpu = attached_gpu();
    if (std::pair(gpu.major, gpu.minor) < std::pair(7, 5)) {
        throw Unsupported(fmt::format(
            "The {} has compute capability {}.{}, and CUDA 13 needs 7.5 (Turing) or newer. No driver changes that.",
            gpu.name, gpu.major, gpu.minor));
    }
    int version = 0;
    check(driver().version(&version), "tell its version");
    if (version < CUDA_VERSION) {
        throw Unsupported(fmt::format(
            "The NVIDIA driver runs CUDA up to {}.{}, and Gridlens compiles with CUDA {}.{}. Install a newer driver to "
            "use the {}.",
            version / 1000, version % 1000 / 10, CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10, gpu.name));
    }
}

}  // namespace gridlens::device
