// gridlens occupancy
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/cli/options.h"
#include "app/native/tools.h"
#include "app/run/gpus.h"
#include "gpu/base/text.h"

namespace gridlens::cli {
namespace {

struct OccupancyOptions {
    std::string gpu = "h100";
    model::BlockNeeds block = {.registers = 32};
};

void add_occupancy_options(Parser& parser, OccupancyOptions& options) {
    parser.add_option("--gpu", options.gpu, "Which GPU, such as t4, a100, rtx4090 or attached")->capture_default_str();
    parser.add_option("--block", options.block.threads, "Threads in a block")->check(CLI::Range(1, 1024))->required();
    parser.add_option("--registers", options.block.registers, "Of a thread")
        ->check(CLI::Range(0, 255))
        ->capture_default_str();
    parser.add_option("--shared", options.block.shared_bytes, "Bytes of shared memory in a block")
        ->check(CLI::Range(0, 1 << 30))
        ->capture_default_str();
}

int occupancy(const OccupancyOptions& options, Invocation& call) {
    const model::GpuModel gpu = run::gpu_named(options.gpu, native::tools());
    const model::Occupancy fit = occupancy_of(gpu, options.block);
    std::vector<std::string> limits = fit.limits;
    std::ranges::replace(limits, "shared", "shared memory");
    std::ranges::replace(limits, "blocks", "slots for blocks");
    const std::string held = fit.blocks == 0 ? "no such block, so the launch would be refused"
                                             : fmt::format("{} at a time: {} of its {} warps, an occupancy of {:.0f}%",
                                                           counted(fit.blocks, "block"), fit.warps, fit.most_warps,
                                                           100.0 * fit.warps / fit.most_warps);
    call.give(
        fmt::format("One SM of the {} holds {}.\nIt runs out of {}.\n", gpu.name, held, fmt::join(limits, " and ")),
        {{"gpu", gpu.id},
         {"blocks_per_sm", fit.blocks},
         {"warps_per_sm", fit.warps},
         {"occupancy", static_cast<double>(fit.warps) / fit.most_warps},
         {"limited_by", fit.limits}});
    return 0;
}

}  // namespace

Action add_occupancy(Parser& parser) { return action_of(parser, add_occupancy_options, occupancy); }

}  // namespace gridlens::cli
