#include "gpu/findings/index_causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "gpu/base/text.h"

namespace gridlens::findings {
namespace {

std::string too_little_shared(const Clues& clues, const Fault& fault) {
    const u64 used = fault.evidence.last_index + 1, threads = clues.shape().block.count(),
              given = clues.shape().shared_bytes;
    if (fault.index < 0 || fault.evidence.last_index < fault.index) return {};
    if (!fault.evidence.dynamic) {
        if (used != threads || fault.elements != used - fault.array_elements) return {};
        return fmt::format("A block has {}, and `{}` has room for only {}.", counted(threads, "thread"), fault.array,
                           grouped(fault.array_elements));
    }
    const u64 size = fault.evidence.element_bytes;
    const std::string need = fmt::format("the kernel uses {} of {} each, so it needs {}", counted(used, "element"),
                                         counted(size, "byte"), grouped(used * size));
    if (given == 0)
        return fmt::format("The launch gives no dynamic shared memory, and {} as its third argument.", need);
    // A few indices past the end are more likely the kernel's mistake.
    if (used * size % given != 0 && used % threads != 0) return {};
    return fmt::format("The launch gives {} of dynamic shared memory, but {}{}.", counted(given, "byte"), need,
                       given == used ? ": multiply by sizeof" : "");
}

/// Whether every access outside is a few elements or rows from one that its thread has to itself.
bool reaches_for_neighbours(const Clues& clues, const Buffer& buffer, const std::vector<OutsideCell>& outside) {
    constexpr i64 widest_stencil = 16;
    const auto count = static_cast<i64>(buffer.elements());
    const auto width = clues.shape().dimensions() == 1 ? count : static_cast<i64>(clues.row_width(buffer));
    if (width == 0 || clues.shape().dimensions() == 3) return false;
    return std::ranges::all_of(outside, [&](const OutsideCell& cell) {
        const i64 x = clues.global_index(cell.cell.owner(), 0),
                  own = clues.global_index(cell.cell.owner(), 1) * width + x;
        const i64 apart = std::abs(cell.index - own), rows = width == count ? 0 : (apart + width / 2) / width;
        return x < width && own < count && rows <= widest_stencil && std::abs(apart - rows * width) <= widest_stencil;
    });
}

std::string outside_in_one_dimension(const Clues& clues, const Fault& fault, u64 last) {
    const u64 count = fault.array_elements, threads = clues.threads(0), masked = clues.summary.threads.masked;
    if (std::cmp_not_equal(fault.index, count) || clues.global_index(fault.thread, 0) != fault.index ||
        fault.elements != last + 1 - count)
        return {};
    if (last == count && masked != 0 && masked == threads - count - 1) {
        return fmt::format(
            "The bounds check is off by one: it lets index {} through, and the last is {}. Use < where it has <=.",
            grouped(count), grouped(static_cast<i64>(count) - 1));
    }
    if (clues.is_argument(last + 1) && !clues.is_argument(count)) {
        return fmt::format("The kernel is given a size of {}, but `{}` was made for {}.", grouped(last + 1),
                           fault.array, grouped(count));
    }
    if (last + 1 != threads || (threads - count >= clues.shape().block.x && !clues.is_argument(count))) return {};
    return fmt::format(
        "The launch has {} for {}, and nothing stops the {} spare: add a bounds check, such as if (i < n).",
        counted(threads, "thread"), counted(count, "element"), grouped(threads - count));
}

/// The cause if every index outside fits rows of another of the kernel's sizes, with the thread's x or y as the row or
/// the column.
std::string wrong_row_length(const Clues& clues, const Buffer& buffer, const std::vector<OutsideCell>& outside,
                             i64 width, i64 height) {
    std::set<u64> steps = clues.told_sizes(0);
    steps.insert(height);
    for (const i64 step : steps | std::views::transform([](u64 size) { return static_cast<i64>(size); })) {
        const auto fits = [&](int axis, bool is_row) {
            return step > width && std::ranges::all_of(outside, [&](const OutsideCell& cell) {
                       const i64 row = cell.index / step, column = cell.index % step;
                       return cell.index > 0 && row < height && column < width &&
                              clues.global_index(cell.cell.owner(), axis) == (is_row ? row : column);
                   });
        };
        if (!fits(0, false) && !fits(1, true) && !fits(1, false) && !fits(0, true)) continue;
        return fmt::format("The index steps by {} from row to row{}. A row of `{}` has {}.", grouped(step),
                           step == height ? ", which is the number of rows" : "", buffer.name,
                           counted(width, "element"));
    }
    return {};
}

std::string outside_in_two_dimensions(const Clues& clues, const Fault& fault, const Buffer& buffer,
                                      const std::vector<OutsideCell>& outside) {
    const auto width = static_cast<i64>(clues.row_width(buffer));
    if (width == 0) return {};
    const i64 height = static_cast<i64>(buffer.elements()) / width;
    const i64 x = clues.global_index(fault.thread, 0), y = clues.global_index(fault.thread, 1);
    if (fault.index == y * width + x && (x >= width || y >= height)) {
        return fmt::format(
            "That thread is spare: it is at column {} of row {}, in a matrix of {} and {}. The bounds check must "
            "stop it along {}.",
            grouped(x), grouped(y), counted(width, "column"), counted(height, "row"), x >= width ? 'x' : 'y');
    }
    if (x < width && y < height && width != height && fault.index == x * width + y)
        return "The index has x and y swapped: it must be row * width + column.";
    return wrong_row_length(clues, buffer, outside, width, height);
}

std::string too_small_local(const Clues& clues, const Fault& fault) {
    if (fault.array.empty() || std::cmp_not_equal(fault.index, fault.array_elements)) return {};
    const u64 used = fault.evidence.last_index + 1;
    if (fault.elements != used - fault.array_elements || !clues.is_argument(used)) return {};
    return fmt::format("The kernel is given a size of {}, but `{}` has room for only {}.", grouped(used), fault.array,
                       grouped(fault.array_elements));
}

}  // namespace

std::string cause_of_refusal(const LaunchShape& shape) {
    const auto& [grid, block, shared] = shape;
    if (grid.count() == 0 && block.count() != 0)
        return "If the grid is a size divided by the block's, the division rounded down to 0: round up.";
    if (block.count() <= most_block_threads) return {};
    const bool usual_block = grid.count() % warp_size == 0 && !refusal_of(LaunchShape{block, grid});
    if (usual_block && (!std::has_single_bit(block.count()) || (grid.count() >= 128 && block.count() > 2048))) {
        return fmt::format(
            "The grid and the block look swapped: the number of blocks comes first, and {} of {} would run.",
            counted(block.count(), "block"), counted(grid.count(), "thread"));
    }
    if (std::max({block.x, block.y, block.z}) > most_block_threads) return {};
    return fmt::format(
        "The limit is on the product of the block's sides, and {} x {}{} is {}: use a smaller block and more of them.",
        block.x, block.y, block.z > 1 ? fmt::format(" x {}", block.z) : "", grouped(block.count()));
}

std::string cause_in_block_index(const Clues& clues) {
    const ptx::Dependence& uses = clues.dependence();
    const auto& [grid, block, shared] = clues.shape();
    if (const auto axis = uses.block_index_times_grid; axis && grid[*axis] != block[*axis] && grid[*axis] > 1) {
        return fmt::format(
            "The kernel multiplies blockIdx.{0} by gridDim.{0}, which is {1}. It needs blockDim.{0}, which is {2}.",
            axis_name(*axis), grouped(grid[*axis]), grouped(block[*axis]));
    }
    const u32 used = uses.addresses | uses.branches;
    for (int axis = 0; axis < 3 && (used & ptx::other_input) == 0; ++axis) {
        if (grid[axis] == 1 || (used & ptx::block_index_input(axis)) != 0) continue;
        return fmt::format("No index depends on blockIdx.{0}, so the {1} along {0} all reach the same elements.",
                           axis_name(axis), counted(grid[axis], "block"));
    }
    return {};
}

std::string cause_of_out_of_bounds(const Clues& clues, const Fault& fault) {
    if (fault.space == MemorySpace::Local) return too_small_local(clues, fault);
    if (fault.space == MemorySpace::Shared) return too_little_shared(clues, fault);
    if (!fault.buffer || clues.summary.buffers[*fault.buffer].outside.empty()) return {};
    const Buffer& buffer = clues.job.buffers[*fault.buffer];
    const std::vector<OutsideCell>& outside = clues.summary.buffers[*fault.buffer].outside;
    const auto last = static_cast<u64>(outside.back().index);
    const bool runs_on =
        std::cmp_equal(fault.index, buffer.elements()) && outside.size() == last + 1 - buffer.elements();
    const bool is_size = clues.is_argument(last + 1) || !clues.is_argument(buffer.elements());
    if (runs_on && is_size && buffer.type.bytes > 1 && last + 1 == buffer.bytes()) {
        return fmt::format("`{}` has {}, and the kernel uses {} of {} each: its size lacks a factor of sizeof({}).",
                           buffer.name, counted(buffer.bytes(), "byte"), counted(last + 1, "element"),
                           counted(buffer.type.bytes, "byte"), buffer.type.name);
    }
    if (clues.dependence().block_index_times_grid) {
        if (std::string cause = cause_in_block_index(clues); !cause.empty()) return cause;
    }
    const int dimensions = clues.shape().dimensions();
    std::string cause = dimensions == 1   ? outside_in_one_dimension(clues, fault, last)
                        : dimensions == 2 ? outside_in_two_dimensions(clues, fault, buffer, outside)
                                          : "";
    if (!cause.empty() || !reaches_for_neighbours(clues, buffer, outside)) return cause;
    return "Threads at the edge reach past their own element for a neighbour that is not there: check that index too.";
}

}  // namespace gridlens::findings
