// The shape of a launch, how its threads are numbered, and which shapes a GPU refuses.
// An index has x, y and z; a rank is linear, x fastest.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens {

inline constexpr u32 warp_size = 32, most_block_threads = 1024;

/// A size or an index, as CUDA's dim3 holds it.
struct Dim3 {
    u32 x = 1, y = 1, z = 1;

    constexpr u32 operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
    constexpr u32& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
    constexpr u64 count() const { return saturating_mul(u64{x} * y, z); }
    bool operator==(const Dim3&) const = default;
};

constexpr u64 rank_of(Dim3 index, Dim3 size) { return (u64{index.z} * size.y + index.y) * size.x + index.x; }

constexpr Dim3 index_of(u64 rank, Dim3 size) {
    return {static_cast<u32>(rank % size.x), static_cast<u32>(rank / size.x % size.y),
            static_cast<u32>(rank / size.x / size.y)};
}

struct LaunchShape {
    Dim3 grid, block;
    u64 shared_bytes = 0;  ///< dynamic shared memory

    constexpr u64 threads() const { return saturating_mul(grid.count(), block.count()); }
    constexpr u64 warps_per_block() const { return ceil_div(block.count(), warp_size); }
    /// How many of x, y and z the launch uses: 1, 2 or 3.
    constexpr int dimensions() const { return grid.z > 1 || block.z > 1 ? 3 : grid.y > 1 || block.y > 1 ? 2 : 1; }
    bool operator==(const LaunchShape&) const = default;
};

/// Where a thread is. A thread's *launch rank* is its block's rank times the block's size, plus its rank in the block.
struct ThreadPlace {
    Dim3 block, thread;
    bool operator==(const ThreadPlace&) const = default;
};

constexpr u64 launch_rank(ThreadPlace place, const LaunchShape& shape) {
    return rank_of(place.block, shape.grid) * shape.block.count() + rank_of(place.thread, shape.block);
}

constexpr ThreadPlace place_of(u64 launch_rank, const LaunchShape& shape) {
    const u64 size = shape.block.count();
    return {index_of(launch_rank / size, shape.grid), index_of(launch_rank % size, shape.block)};
}

/// Why a GPU refuses a launch.
struct Refusal {
    std::string reason;      ///< a sentence that names the limit and the value past it
    std::string cuda_error;  ///< what cudaGetLastError() answers under CUDA 13
    bool operator==(const Refusal&) const = default;
};

/// The limits are those of every GPU since Turing. `static_shared_bytes` is what the kernel declares itself.
std::optional<Refusal> refusal_of(const LaunchShape& shape, u64 static_shared_bytes = 0);

/// "5", "(5, 2)" or "(5, 2, 0)".
std::string index_text(Dim3 index, int dimensions);

/// "block (1, 1), thread (5, 2)".
std::string thread_text(u64 launch_rank, const LaunchShape& shape);

/// "add<<<dim3(3, 2), dim3(8, 6)>>>(a, b, c, 10, 20)".
std::string call_text(std::string_view kernel, const LaunchShape& shape, int dimensions,
                      const std::vector<std::string>& arguments);

}  // namespace gridlens
