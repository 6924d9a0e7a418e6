#include "gpu/findings/index_causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpu/core/text.h"

namespace gridlens::findings {
namespace {

constexpr u64 most_block_threads = 1024;

std::vector<u64> divisors_of(u64 number) {
    std::vector<u64> divisors;
    for (u64 low = 1; low * low <= number; ++low) {
        if (number % low != 0) continue;
        divisors.push_back(low);
        if (low * low != number) divisors.push_back(number / low);
    }
    return divisors;
}

/// Whether one thread for each element of an array of these sizes leaves just what was left.
bool explains(const Clues& clues, const Extents& sizes, const BufferSummary& left, u64 elements) {
    u64 covered = 1, first = elements, stride = 1;
    for (int axis = 0; axis < 3; ++axis) {
        covered *= std::min(sizes[axis], clues.threads(axis));
        if (clues.threads(axis) < sizes[axis]) first = std::min(first, clues.threads(axis) * stride);
        stride *= sizes[axis];
    }
    return elements - covered == left.untouched && first == left.first_untouched;
}

bool is_within_a_block(const Clues& clues, const Extents& sizes) {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
        const u64 block = clues.shape().block[axis];
        return sizes[axis] < clues.threads(axis) + block && clues.threads(axis) < sizes[axis] + block;
    });
}

bool is_swapped(const Clues& clues, const Extents& sizes) {
    const auto& [grid, block, shared] = clues.shape();
    return grid.x != grid.y && grid.x == ceil_div(sizes[1], block.x) && grid.y == ceil_div(sizes[0], block.y);
}

/// The one shape of the buffer that explains what is unwritten, if there is just one.
std::optional<Extents> shape_that_explains(const Clues& clues, const Buffer& buffer, const BufferSummary& left) {
    const u64 count = buffer.elements();
    const auto dimensions = static_cast<std::size_t>(clues.shape().dimensions());
    if (dimensions == 1 || buffer.shape.size() == dimensions) {
        Extents sizes = {count, 1, 1};
        if (dimensions > 1) std::ranges::reverse_copy(buffer.shape, sizes.begin());
        return explains(clues, sizes, left, count) ? std::optional(sizes) : std::nullopt;
    }
    std::vector<Extents> found;
    for (const u64 depth : dimensions == 3 ? divisors_of(count) : std::vector<u64>{1}) {
        for (const u64 width : divisors_of(count / depth)) {
            const Extents sizes = {width, count / depth / width, depth};
            if (explains(clues, sizes, left, count)) found.push_back(sizes);
        }
    }
    std::erase_if(found, [&](const Extents& sizes) {
        return !(clues.is_argument(sizes[0]) && clues.is_argument(sizes[1])) && !is_within_a_block(clues, sizes) &&
               !is_swapped(clues, sizes);
    });
    return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

std::string short_grid(const Clues& clues, const Extents& sizes) {
    const auto& [grid, block, shared] = clues.shape();
    if (clues.shape().dimensions() > 1 && is_swapped(clues, sizes)) {
        return fmt::format(
            "The grid's x and y are swapped: it is {} x {}, but {} and {} need {} x {}, since x counts columns.",
            grouped(grid.x), grouped(grid.y), counted(sizes[0], "column"), counted(sizes[1], "row"),
            grouped(ceil_div(sizes[0], block.x)), grouped(ceil_div(sizes[1], block.y)));
    }
    constexpr std::array nouns = {"column", "row", "slice"};
    std::string text;
    for (int axis = 0; axis < 3; ++axis) {
        if (clues.threads(axis) >= sizes[axis]) continue;
        text += fmt::format("{}gridDim.{} is {}, but {} in blocks of {} need {}: {}.", text.empty() ? "" : " ",
                            axis_name(axis), grouped(grid[axis]),
                            counted(sizes[axis], clues.shape().dimensions() == 1 ? "element" : nouns[axis]),
                            grouped(block[axis]), grouped(ceil_div(sizes[axis], block[axis])),
                            sizes[axis] / block[axis] == grid[axis] ? "round up" : "there are too few threads");
    }
    return text;
}

/// A kernel that counts along an axis which the launch does not have.
std::string missing_axis(const Clues& clues, const Buffer& buffer, const BufferSummary& left) {
    const u64 width = clues.row_width(buffer);
    if (clues.threads(1) != 1 || width == 0 || left.first_untouched != width) return {};
    if (left.untouched != buffer.elements() - width) return {};
    if ((clues.dependence().addresses & (ptx::thread_index_input(1) | ptx::block_index_input(1))) == 0) return {};
    return "The kernel's index uses y, but the launch has only one thread along y: give the grid and the block as "
           "dim3.";
}

std::string too_little_shared(const Clues& clues, const Fault& fault) {
    const u64 used = fault.evidence.last_index + 1, threads = clues.shape().block.count(),
              given = clues.shape().shared_bytes;
    if (fault.index < 0 || fault.evidence.last_index < fault.index) return {};
    if (!fault.evidence.dynamic) {
        if (used != threads || fault.elements != used - fault.array_elements) return {};
        return fmt::format("A block has {}, and {} has room for only {}.", counted(threads, "thread"), fault.array,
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

/// Every access outside is a few elements or rows from one that its thread has to itself.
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
        return fmt::format("The kernel is given a size of {}, but {} was made for {}.", grouped(last + 1), fault.array,
                           grouped(count));
    }
    if (last + 1 != threads || (threads - count >= clues.shape().block.x && !clues.is_argument(count))) return {};
    return fmt::format(
        "The launch has {} for {}, and nothing stops the {} spare: add a bounds check, such as if (i < n).",
        counted(threads, "thread"), counted(count, "element"), grouped(threads - count));
}

std::string outside_in_two_dimensions(const Clues& clues, const Fault& fault, const Buffer& buffer) {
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
    if (x >= width || y >= height || width == height) return {};
    if (y != 0 && fault.index == y * height + x) {
        return fmt::format("The index steps by {} from row to row, which is the number of rows. A row has {}.",
                           grouped(height), counted(width, "element"));
    }
    return fault.index == x * width + y ? "The index has x and y swapped: it must be row * width + column." : "";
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
    const ptx::Dependence uses = clues.dependence();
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

std::string cause_of_unwritten(const Clues& clues, std::size_t number, const BufferSummary& at_end) {
    const Buffer& buffer = clues.job.buffers[number];
    const BufferSummary& here = clues.summary.buffers[number];
    const ThreadCounts& threads = clues.summary.threads;
    if (here.several_writers != 0 || clues.dependence().block_index_times_grid) {
        const bool raced = std::ranges::any_of(clues.summary.faults, [number](const Fault& fault) {
            return fault.kind == FindingKind::WriteRace && fault.buffer == number;
        });
        return raced || here.several_writers == 0 ? cause_in_block_index(clues) : "";
    }
    // The rest holds where each working thread writes one element, and no other launch has a part in it.
    if (here.written + at_end.untouched != buffer.elements() || here.written != threads.working()) return {};
    if (std::string cause = missing_axis(clues, buffer, at_end); !cause.empty()) return cause;
    // A kernel that is given just the size that it writes may well have a buffer with room to spare.
    if (clues.shape().dimensions() == 1 && clues.is_argument(here.written) && !clues.is_argument(buffer.elements()))
        return {};
    const bool wide_axis = clues.shape().dimensions() == 1 &&
                           (clues.dependence().addresses & ptx::thread_index_input(1)) != 0 && clues.job.program;
    if (const auto sizes = shape_that_explains(clues, buffer, at_end); sizes && !wide_axis)
        return short_grid(clues, *sizes);
    // Too few threads leave the end of the buffer or of its rows, never a border or every other element.
    if (threads.masked == 0) {
        if (at_end.first_untouched != threads.launched && at_end.first_untouched != clues.threads(0)) return {};
        return fmt::format("There are too few threads: {}, each of which writes one of the {}.",
                           grouped(threads.launched), counted(buffer.elements(), "element"));
    }
    const bool at_an_end = at_end.first_untouched == 0 || at_end.first_untouched + 1 == buffer.elements();
    if (at_end.untouched != 1 || !at_an_end || threads.launched < buffer.elements()) return {};
    return "There are threads enough, and the bounds check lets one too few through: see whether it is off by one.";
}

std::string cause_of_out_of_bounds(const Clues& clues, const Fault& fault) {
    if (fault.space == MemorySpace::Shared) return too_little_shared(clues, fault);
    if (!fault.buffer || clues.summary.buffers[*fault.buffer].outside.empty()) return {};
    const Buffer& buffer = clues.job.buffers[*fault.buffer];
    const std::vector<OutsideCell>& outside = clues.summary.buffers[*fault.buffer].outside;
    const auto last = static_cast<u64>(outside.back().index);
    const bool runs_on =
        std::cmp_equal(fault.index, buffer.elements()) && outside.size() == last + 1 - buffer.elements();
    const bool is_size = clues.is_argument(last + 1) || !clues.is_argument(buffer.elements());
    if (runs_on && is_size && buffer.type.bytes > 1 && last + 1 == buffer.bytes()) {
        return fmt::format("{} has {}, and the kernel uses {} of {} each: its size lacks a factor of sizeof({}).",
                           buffer.name, counted(buffer.bytes(), "byte"), counted(last + 1, "element"),
                           counted(buffer.type.bytes, "byte"), buffer.type.name);
    }
    if (clues.dependence().block_index_times_grid) {
        if (std::string cause = cause_in_block_index(clues); !cause.empty()) return cause;
    }
    const int dimensions = clues.shape().dimensions();
    std::string cause = dimensions == 1   ? outside_in_one_dimension(clues, fault, last)
                        : dimensions == 2 ? outside_in_two_dimensions(clues, fault, buffer)
                                          : "";
    if (!cause.empty() || !reaches_for_neighbours(clues, buffer, outside)) return cause;
    return "Threads at the edge reach past their own element for a neighbour that is not there: check that index too.";
}

}  // namespace gridlens::findings
