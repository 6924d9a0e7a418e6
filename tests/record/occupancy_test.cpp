// The rule for how many blocks fit on an SM, against the CUDA toolkit's calculator.
#include "gpu/launch/occupancy.h"

#include <cuda_occupancy.h>
#include <gtest/gtest.h>

#include <array>
#include <vector>

#include "gpu/base/error.h"

namespace gridlens {
namespace {

/// For the warps, the registers, the shared memory and the slots: the blocks that each allows. Then the blocks that
/// fit, and a block's registers and shared memory.
using Answers = std::array<u64, 7>;

Answers toolkit_answers(const SmLimits& sm, u32 threads, u32 registers, u64 shared_bytes) {
    cudaOccDeviceProp device;
    device.computeMajor = sm.capability / 10;
    device.computeMinor = sm.capability % 10;
    device.maxThreadsPerBlock = most_block_threads;
    device.maxThreadsPerMultiprocessor = static_cast<int>(sm.threads);
    device.regsPerBlock = device.regsPerMultiprocessor = 65536;
    device.warpSize = warp_size;
    device.sharedMemPerBlock = 48 << 10;
    device.sharedMemPerMultiprocessor = sm.shared_bytes;
    device.sharedMemPerBlockOptin = sm.opt_in_bytes;
    device.reservedSharedMemPerBlock = sm.reserved_bytes;
    device.numSms = 1;
    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = most_block_threads;
    kernel.numRegs = static_cast<int>(registers);
    kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    kernel.maxDynamicSharedSizeBytes = sm.opt_in_bytes;
    const cudaOccDeviceState state;
    cudaOccResult result = {};
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, static_cast<int>(threads),
                                                shared_bytes) != CUDA_OCC_SUCCESS)
        throw Unsupported("The toolkit has no answer.");
    return {static_cast<u64>(result.blockLimitWarps),
            static_cast<u64>(result.blockLimitRegs),
            static_cast<u64>(result.blockLimitSharedMem),
            static_cast<u64>(result.blockLimitBlocks),
            static_cast<u64>(result.activeBlocksPerMultiprocessor),
            static_cast<u64>(result.allocatedRegistersPerBlock),
            result.allocatedSharedMemPerBlock};
}

void compare_with_toolkit(const SmLimits& sm, u32 threads, u32 registers, u64 shared_bytes) {
    const SmResources own = sm_resources(sm, threads, registers, shared_bytes);
    const Answers answers = {own.warp_slots.blocks, own.registers.blocks, own.shared.blocks, own.block_slots.blocks,
                             own.resident_blocks(), own.registers.each,   own.shared.each};
    ASSERT_EQ(answers, toolkit_answers(sm, threads, registers, shared_bytes))
        << "capability " << sm.capability << ", " << threads << " threads, " << registers << " registers, "
        << shared_bytes << " bytes";
}

/// Every capability that Gridlens knows, with the limits that NVIDIA publishes. Those of the GPU presets are among
/// them.
std::vector<SmLimits> every_sm() {
    std::vector<SmLimits> sms;
    for (const auto& [capability, threads, kib] : std::initializer_list<std::array<u32, 3>>{{70, 2048, 96},
                                                                                            {72, 2048, 96},
                                                                                            {75, 1024, 64},
                                                                                            {80, 2048, 164},
                                                                                            {86, 1536, 100},
                                                                                            {87, 1536, 164},
                                                                                            {88, 1536, 100},
                                                                                            {89, 1536, 100},
                                                                                            {90, 2048, 228},
                                                                                            {100, 2048, 228},
                                                                                            {101, 1536, 228},
                                                                                            {103, 2048, 228},
                                                                                            {110, 1536, 228},
                                                                                            {120, 1536, 100},
                                                                                            {121, 1536, 100}}) {
        const u64 reserved = capability < 80 ? 0 : 1024, shared = u64{kib} << 10;
        sms.push_back({static_cast<int>(capability), threads, shared, shared - reserved, reserved});
    }
    return sms;
}

TEST(SmResources, MatchTheToolkitForEveryBlockAndRegisterCount) {
    for (const SmLimits& sm : every_sm()) {
        for (u32 threads = 1; threads <= most_block_threads + 1; threads += threads % warp_size == 0 ? 1 : 31) {
            for (u32 registers = 0; registers <= most_thread_registers && !HasFailure(); ++registers)
                compare_with_toolkit(sm, threads, registers, u64{registers % 5} * 7000);
        }
    }
}

TEST(SmResources, MatchTheToolkitAtEveryStepOfSharedMemory) {
    for (const SmLimits& sm : every_sm()) {
        for (u64 bytes = 0; bytes <= sm.shared_bytes + 2048 && !HasFailure(); bytes += bytes % 128 == 0 ? 1 : 127)
            compare_with_toolkit(sm, 32 << bytes / 128 % 6, 32, bytes);
    }
}

TEST(SmResources, GiveTheLargestBlockThatHasRegistersEnough) {
    for (u32 registers = 0; registers <= most_thread_registers; ++registers) {
        const u32 limit = block_limit_for(registers);
        EXPECT_GE(toolkit_answers({}, limit, registers, 0)[4], 1) << registers;
        EXPECT_EQ(toolkit_answers({}, limit + 1, registers, 0)[4], 0) << registers;
    }
}

TEST(SmResources, AreRefusedForAnUnknownCapability) { EXPECT_THROW(sm_resources({135}, 32, 32, 0), Unsupported); }

}  // namespace
}  // namespace gridlens
