// What Gridlens tells the stopwatch, a child process, and what it hears back. Both sides are built together.
//
//   stopwatch cpu|gpu CODE JOBS RESULTS SECONDS
//
// JOBS holds jobs, the smallest first. Each is a WireJob, its WireBuffers, its WireScalars, its WireLaunchs, its
// WireArguments and the words of their values. RESULTS gets a line for each job as soon as it is timed,
// "SECONDS WITH_COPIES DIGEST", so that a crash loses none. A line that starts with "!" says why it gave up.
#pragma once

#include "gpu/launch/launch.h"
#include "gpu/record/fill.h"

namespace gridlens::timing {

struct WireJob {
    u64 buffers = 0, scalars = 0, launches = 0, arguments = 0, words = 0;
};

struct WireBuffer {
    u64 elements = 0, element_bytes = 0;
    u32 first_scalar = 0, scalars = 0;
    Fill fill = Fill::Unset;
    bool written = false, copied_in = false, copied_back = false;
    u64 pattern_word = 0, pattern_bytes = 0;  ///< where the bytes start that repeat in place of the fill; may be none

    u64 bytes() const { return elements * element_bytes; }
};

struct alignas(u64) WireScalar {
    ScalarKind kind = ScalarKind::Signed;
    u32 bytes = 0, offset = 0;
};

struct WireLaunch {
    LaunchShape shape;
    u32 name = 0;  ///< the word at which the kernel's PTX name starts
    u32 first_argument = 0, arguments = 0;
};

struct WireArgument {
    u32 buffer = 0;  ///< 1 + its number, for a pointer, whose value is then an offset in bytes; otherwise 0
    u32 word = 0;    ///< at which its value starts
};

/// What the library of a CPU loop exports. `shape` is the grid's three sizes and the block's.
using LoopFunction = void (*)(u32 launch, const u32* shape, void* const* arguments);
inline constexpr const char* loop_function_name = "gridlens_loop";

/// Jobs with larger results get a digest of 0.
inline constexpr u64 most_digested_bytes = u64{1} << 16;

constexpr u64 digest_with(u64 digest, std::byte next) { return mix(digest ^ static_cast<u64>(next)); }

}  // namespace gridlens::timing
