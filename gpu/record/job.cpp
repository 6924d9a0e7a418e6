#include "gpu/record/job.h"

#include <fmt/format.h>

#include <cstdlib>

#include "gpu/base/error.h"
#include "gpu/base/text.h"
#include "gpu/launch/occupancy.h"
#include "gpu/record/cells.h"

namespace gridlens {
namespace {

/// The block size that __launch_bounds__ promises, if the kernel has one.
std::optional<u64> launch_bound(const ptx::Function& kernel) {
    constexpr std::string_view directive = ".maxntid";
    for (const std::string& attribute : kernel.attributes) {
        if (!attribute.starts_with(directive)) continue;
        u64 threads = 1;
        for (const std::string& size : split(attribute.substr(directive.size()), ',')) {
            threads *= std::strtoull(size.c_str(), nullptr, 10);
        }
        return threads;
    }
    return std::nullopt;
}

/// A product that has saturated is not the true count.
std::string count_text(u64 count) { return count == std::numeric_limits<u64>::max() ? "2^64 or more" : grouped(count); }

/// `shared_bytes` is a block's static and dynamic shared memory.
std::optional<Refusal> cooperative_refusal(const Launch& launch, u64 shared_bytes) {
    const u64 blocks = launch.shape.grid.count();
    const u64 each = resident_blocks(launch.shape, shared_bytes, launch.registers) / h100_sms;
    if (blocks <= each * launch.cooperative_sms) return std::nullopt;
    return Refusal{
        fmt::format("The blocks of a cooperative launch must all fit on the GPU at once. The grid has {}, and "
                    "{} fit: {} on each of {}. Size the grid by cudaOccupancyMaxActiveBlocksPerMultiprocessor and the "
                    "number of SMs, and give the kernel a grid-stride loop.",
                    counted(blocks, "block"), grouped(each * launch.cooperative_sms), each,
                    counted(launch.cooperative_sms, "SM")),
        "cudaErrorCooperativeLaunchTooLarge"};
}

}  // namespace

std::optional<Refusal> refusal_of(const Launch& launch, const ptx::Program& program) {
    const ptx::Function* kernel = program.module.find_function(launch.entry);
    if (kernel == nullptr) throw BadInput(fmt::format("There is no kernel named {}.", launch.entry));
    const auto& [grid, block, shared_bytes] = launch.shape;
    const auto allowed = launch.allowed_shared_bytes;
    if (auto refusal = allowed ? refusal_of(LaunchShape{grid, block})
                               : refusal_of(launch.shape, ptx::static_shared_bytes(program.module, *kernel))) {
        return refusal;
    }
    if (allowed && shared_bytes > *allowed) {
        return Refusal{
            fmt::format("The block asks for {} bytes of dynamic shared memory, and the program has allowed {}.",
                        grouped(shared_bytes), grouped(*allowed)),
            "cudaErrorInvalidValue"};
    }
    if (const auto bound = launch_bound(*kernel); bound && launch.shape.block.count() > *bound) {
        return Refusal{fmt::format("The block has {}, and the kernel's __launch_bounds__ allows {}.",
                                   counted(launch.shape.block.count(), "thread"), grouped(*bound)),
                       "cudaErrorInvalidValue"};
    }
    if (auto refusal = register_refusal(block.count(), launch.registers)) return refusal;
    if (launch.cooperative_sms == 0) return std::nullopt;
    return cooperative_refusal(launch, shared_bytes + ptx::static_shared_bytes(program.module, *kernel));
}

u64 record_bytes(const Job& job) {
    const Launch& shown = job.launches[job.shown];
    u64 bytes = refusal_of(shown, *job.program) ? 0 : shown.shape.threads() * sizeof(ThreadCell);
    for (const Buffer& buffer : job.buffers) bytes += buffer.bytes() + buffer.elements() * sizeof(ElementCell);
    return bytes;
}

void check_limits(const Job& job) {
    if (const std::size_t most = job.placements.empty() ? most_buffers : most_placed_buffers;
        job.buffers.size() > most) {
        throw Unsupported(fmt::format("There are {} buffers, and Gridlens's limit is {}.", job.buffers.size(), most));
    }
    for (const Buffer& buffer : job.buffers) {
        if (buffer.elements() <= most_elements) continue;
        throw Unsupported(fmt::format("{} would have {} elements, and Gridlens's limit is {} in a buffer.", buffer.name,
                                      count_text(buffer.elements()), grouped(most_elements)));
    }
    for (const Launch& launch : job.launches) {
        if (launch.shape.threads() <= most_threads || refusal_of(launch, *job.program)) continue;
        throw Unsupported(fmt::format("The launch has {} threads. A GPU would run it, but Gridlens's limit is {}.",
                                      count_text(launch.shape.threads()), grouped(most_threads)));
    }
}

}  // namespace gridlens
