// How a thread's registers limit the size of its block. Every GPU since Turing has the same register file.
#pragma once

#include "gpu/launch/launch.h"

namespace gridlens {

inline constexpr u32 most_thread_registers = 255;

/// The largest block that can be launched when each thread takes this many registers.
u32 block_limit_for(u32 registers);

/// Why a GPU refuses a block of such threads. With 0 registers, which stands for an unknown number, it never does.
std::optional<Refusal> register_refusal(u64 block_threads, u32 registers);

}  // namespace gridlens
