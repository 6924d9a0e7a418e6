// The one rule for how many blocks fit on an SM at a time. A test compares it with the CUDA toolkit's calculator.
#pragma once

#include <algorithm>

#include "gpu/launch/launch.h"

namespace gridlens {

inline constexpr u32 most_thread_registers = 255, h100_sms = 132;

/// What differs between the SMs of GPUs. The defaults are those of an H100.
struct SmLimits {
    int capability = 90;  ///< 90 for compute capability 9.0
    u32 threads = 2048;
    u64 shared_bytes = 228 << 10;
    u64 opt_in_bytes = 227 << 10;  ///< the most shared memory that one block can ask for
    u64 reserved_bytes = 1 << 10;  ///< the shared memory that the system adds to each block's
};

/// One of the four things that an SM can run out of.
struct SmResource {
    u32 capacity = 0;  ///< of an SM
    u32 each = 0;      ///< what a block takes, rounded up as the SM allocates it
    u32 blocks = 0;    ///< how many blocks this resource alone would allow; 2^31 - 1 if a block takes none
};

struct SmResources {
    SmResource warp_slots, registers, shared, block_slots;

    u32 resident_blocks() const {
        return std::min({warp_slots.blocks, registers.blocks, shared.blocks, block_slots.blocks});
    }
};

/// `registers` is a thread's count, and `shared_bytes` a block's static and dynamic shared memory. Throws Unsupported
/// for an unknown compute capability.
SmResources sm_resources(const SmLimits& sm, u32 block_threads, u32 registers, u64 shared_bytes);

/// How many such blocks a whole H100 holds at once: at least one on each SM. `registers` is 0 if it is not known.
u64 resident_blocks(const LaunchShape& shape, u64 shared_bytes, u32 registers);

/// The largest block that can be launched when each thread takes this many registers.
u32 block_limit_for(u32 registers);

/// Why a GPU refuses a block of such threads. With 0 registers, which stands for an unknown number, it never does.
std::optional<Refusal> register_refusal(u64 block_threads, u32 registers);

}  // namespace gridlens
