#include "app/views/sm/sm_work.h"

#include "app/views/sm/sm_fit.h"

namespace gridlens::views {
namespace {

/// Calls `use` with the optimised code, and if the simulator cannot run that, with the run's own.
template <class Use>
auto with_warp_rerun(const run::Frame& frame, ViewCache& cache, Control& control, const Use& use) {
    using measure::WarpRerun;
    const run::Outcome& outcome = *frame.outcome;
    if (const auto release = release_code_of(frame, cache, control); !release->ptx.empty()) {
        try {
            return use(*cache.of_run<WarpRerun>("release rerun", [&] {
                return WarpRerun(outcome.job(), outcome.record, &ptx::load_program(release->ptx)->module);
            }));
        } catch (const Unsupported&) {  // NOLINT(bugprone-empty-catch): the basis says which code was counted
        }
    }
    return use(*cache.of_run<WarpRerun>("-G rerun", [&] { return WarpRerun(outcome.job(), outcome.record, nullptr); }));
}

}  // namespace

std::string_view counted_code_text(bool optimised) {
    return optimised ? "optimised PTX instructions" : "-G PTX instructions, far more than release code has";
}

std::shared_ptr<const BlockWork> block_work_of(const run::Frame& frame, ViewCache& cache, Control& control) {
    return cache.of_run<BlockWork>("block work", [&] {
        const u64 blocks = measure::blocks_begun(frame.outcome->job(), frame.outcome->record);
        return with_warp_rerun(frame, cache, control, [&](auto& rerun) { return rerun.block_work(blocks, control); });
    });
}

std::shared_ptr<const BlockPaths> block_paths_of(const run::Frame& frame, u32 block, ViewCache& cache,
                                                 Control& control) {
    if (block >= measure::blocks_begun(frame.outcome->job(), frame.outcome->record))
        return std::make_shared<const BlockPaths>();
    return cache.latest_of_run<BlockPaths>("block paths", block, [&] {
        return with_warp_rerun(frame, cache, control, [&](auto& rerun) { return rerun.block_paths(block, control); });
    });
}

}  // namespace gridlens::views
