// gridlens occupancy
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/cli/report.h"
#include "app/cli/subcommands.h"
#include "app/native/tools.h"
#include "app/run/gpus.h"
#include "gpu/base/text.h"

namespace gridlens::cli {

int occupancy(const OccupancyOptions& options, const Output& output) {
    const model::GpuModel gpu = run::gpu_named(options.gpu, native::tools());
    const model::Occupancy fit = occupancy_of(gpu, options.block);
    std::vector<std::string> limits = fit.limits;
    std::ranges::replace(limits, "shared", "shared memory");
    std::ranges::replace(limits, "blocks", "slots for blocks");
    const std::string held = fit.blocks == 0 ? "no such block, so the launch would be refused"
                                             : fmt::format("{} at a time: {} of its {} warps, an occupancy of {:.0f}%",
                                                           counted(fit.blocks, "block"), fit.warps, fit.most_warps,
                                                           100.0 * fit.warps / fit.most_warps);
    output.give(
        fmt::format("One SM of the {} holds {}.\nIt runs out of {}.\n", gpu.name, held, fmt::join(limits, " and ")),
        occupancy_report(gpu, fit));
    return 0;
}

}  // namespace gridlens::cli
