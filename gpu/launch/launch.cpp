#include "gpu/launch/launch.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gpu/base/text.h"

namespace gridlens {
namespace {

constexpr Dim3 largest_block = {1024, 1024, 64};
constexpr Dim3 largest_grid = {2147483647, 65535, 65535};
constexpr u64 most_shared_bytes = 49152;

std::optional<std::string> broken_limit(const LaunchShape& shape, u64 static_shared_bytes) {
    for (int axis = 0; axis < 3; ++axis) {
        if (shape.block[axis] == 0) {
            return fmt::format("blockDim.{} is 0, and a block needs at least 1 thread along each axis.",
                               axis_name(axis));
        }
        if (shape.grid[axis] == 0) {
            return fmt::format("gridDim.{} is 0, and a grid needs at least 1 block along each axis.", axis_name(axis));
        }
    }
    const Dim3 block = shape.block;
    if (block.count() > most_block_threads) {
        std::string product;
        if (block.z > 1) product = fmt::format("{} × {} × {} = ", block.x, block.y, block.z);
        if (block.z == 1 && block.y > 1) product = fmt::format("{} × {} = ", block.x, block.y);
        return fmt::format("The block has {}{} threads, and the limit is {} threads a block.", product,
                           grouped(block.count()), grouped(most_block_threads));
    }
    for (int axis = 0; axis < 3; ++axis) {
        if (block[axis] > largest_block[axis]) {
            return fmt::format("blockDim.{} is {}, and its limit is {}.", axis_name(axis), grouped(block[axis]),
                               grouped(largest_block[axis]));
        }
        if (shape.grid[axis] > largest_grid[axis]) {
            return fmt::format("gridDim.{} is {}, and its limit is {}.", axis_name(axis), grouped(shape.grid[axis]),
                               grouped(largest_grid[axis]));
        }
    }
    // A negative size is nearly 2^64, and the sum would wrap.
    const u64 shared_bytes = std::max(shape.shared_bytes + static_shared_bytes, shape.shared_bytes);
    if (shared_bytes > most_shared_bytes) {
        return fmt::format("The block asks for {} bytes of shared memory, and the limit is {} bytes a block.",
                           grouped(shared_bytes), grouped(most_shared_bytes));
    }
    return std::nullopt;
}

}  // namespace

std::optional<Refusal> refusal_of(const LaunchShape& shape, u64 static_shared_bytes) {
    const auto reason = broken_limit(shape, static_shared_bytes);
    if (!reason) return std::nullopt;
    return Refusal{*reason, "cudaErrorInvalidValue"};
}

std::string index_text(Dim3 index, int dimensions) {
    if (dimensions == 1) return std::to_string(index.x);
    if (dimensions == 2) return fmt::format("({}, {})", index.x, index.y);
    return fmt::format("({}, {}, {})", index.x, index.y, index.z);
}

std::string thread_text(u64 launch_rank, const LaunchShape& shape) {
    const ThreadPlace place = place_of(launch_rank, shape);
    return fmt::format("block {}, thread {}", index_text(place.block, shape.dimensions()),
                       index_text(place.thread, shape.dimensions()));
}

std::string call_text(std::string_view kernel, const LaunchShape& shape, int dimensions,
                      const std::vector<std::string>& arguments) {
    const auto size = [dimensions](Dim3 value) {
        return (dimensions > 1 ? "dim3" : "") + index_text(value, dimensions);
    };
    return fmt::format("{}<<<{}, {}{}>>>({})", kernel, size(shape.grid), size(shape.block),
                       shape.shared_bytes != 0 ? fmt::format(", {}", shape.shared_bytes) : "",
                       fmt::join(arguments, ", "));
}

}  // namespace gridlens
