#include "gpu/model/occupancy.h"

#include <cuda_occupancy.h>
#include <fmt/format.h>

#include "gpu/base/error.h"
#include "gpu/launch/launch.h"

namespace gridlens::model {

Occupancy occupancy_of(const GpuModel& gpu, BlockNeeds block) {
    cudaOccDeviceProp device;
    device.computeMajor = gpu.major;
    device.computeMinor = gpu.minor;
    device.maxThreadsPerBlock = 1024;
    device.maxThreadsPerMultiprocessor = static_cast<int>(gpu.threads);
    device.regsPerBlock = device.regsPerMultiprocessor = registers_per_sm;
    device.warpSize = warp_size;
    device.sharedMemPerBlock = 48 << 10;
    device.sharedMemPerMultiprocessor = gpu.shared_bytes;
    device.sharedMemPerBlockOptin = gpu.opt_in_bytes;
    device.reservedSharedMemPerBlock = gpu.reserved_bytes;
    device.numSms = 1;
    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = device.maxThreadsPerBlock;
    kernel.numRegs = static_cast<int>(block.registers);
    kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    kernel.maxDynamicSharedSizeBytes = gpu.opt_in_bytes;
    const cudaOccDeviceState state;
    cudaOccResult result = {};
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, static_cast<int>(block.threads),
                                                block.shared_bytes) != CUDA_OCC_SUCCESS) {
        throw Unsupported(fmt::format("CUDA's occupancy calculator has no answer for compute capability {}.{}.",
                                      gpu.major, gpu.minor));
    }
    const auto blocks = static_cast<u32>(result.activeBlocksPerMultiprocessor);
    const auto warps = static_cast<u32>(ceil_div(block.threads, warp_size));
    const auto resource = [](auto capacity, auto each, int allowed) {
        return Resource{static_cast<u32>(capacity), static_cast<u32>(each), static_cast<u32>(allowed)};
    };
    Occupancy occupancy = {blocks, blocks * warps, gpu.threads / warp_size};
    occupancy.warp_slots = resource(occupancy.most_warps, warps, result.blockLimitWarps);
    occupancy.registers = resource(registers_per_sm, result.allocatedRegistersPerBlock, result.blockLimitRegs);
    occupancy.shared = resource(gpu.shared_bytes, result.allocatedSharedMemPerBlock, result.blockLimitSharedMem);
    occupancy.block_slots = resource(result.blockLimitBlocks, 1, result.blockLimitBlocks);
    for (const auto& [limit, name] : {std::pair(OCC_LIMIT_WARPS, "warps"),
                                      {OCC_LIMIT_REGISTERS, "registers"},
                                      {OCC_LIMIT_SHARED_MEMORY, "shared"},
                                      {OCC_LIMIT_BLOCKS, "blocks"}}) {
        if ((result.limitingFactors & limit) != 0) occupancy.limits.emplace_back(name);
    }
    return occupancy;
}

}  // namespace gridlens::model
