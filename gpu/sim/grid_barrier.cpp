#include "gpu/sim/grid_barrier.h"

#include <algorithm>

#include "gpu/ptx/grid_sync.h"
#include "gpu/sim/executor.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

bool waits_for_grid(const Path& path) {
    return path.wait == Wait::Barrier && static_cast<BarrierKind>(path.op().variant) == BarrierKind::Grid;
}

/// The warp of the block that waits at the grid's barrier; null if there is none.
const Warp* warp_waiting_for_grid(const Block& block) {
    const Warp& first = block.warps[0];
    return first.started && std::ranges::any_of(first.paths, waits_for_grid) ? &first : nullptr;
}

void report_plain_launch(const Op& op, OpContext& context) {
    context.executor.report({.kind = FindingKind::Assertion,
                             .thread = context.thread(first_lane(context.lanes)),
                             .line = context.line(op),
                             .evidence = {.at_grid_sync = true}});
}

void arrive_at_grid_barrier(const Op& /*op*/, OpContext& context) {
    context.executor.grid_barrier().arrive(context.warp.place.slot);
}

}  // namespace

void GridBarrier::arrive(u32 slot) {
    blocks_.resize(executor_.blocks().size());
    blocks_[slot].arrived = true;
}

bool GridBarrier::holds(const Block& block) const {
    return !blocks_.empty() && warp_waiting_for_grid(block) != nullptr;
}

void GridBarrier::round_ends() {
    if (blocks_.empty()) return;
    const std::span<Block> blocks = executor_.blocks();
    const Warp *waiting = nullptr, *missing = nullptr;
    for (std::size_t slot = 0; slot < blocks.size(); ++slot) {
        const Warp* const own = warp_waiting_for_grid(blocks[slot]);
        // A block that is still running may yet come, and may yet do something that the barrier must order.
        if (own == nullptr && blocks[slot].first_unfinished() != nullptr) return;
        if (waiting == nullptr) waiting = own;
        if (missing == nullptr && !blocks_[slot].arrived) missing = blocks[slot].warps.data();
    }
    if (waiting == nullptr) return;
    if (missing != nullptr) {
        return executor_.halt({.kind = FindingKind::NoProgress,
                               .thread = waiting->place.first_thread,
                               .other_thread = missing->place.first_thread,
                               .line = std::ranges::find_if(waiting->paths, waits_for_grid)->user_line(),
                               .evidence = {.at_grid_sync = true}});
    }
    std::ranges::fill(blocks_, BlockState{.released = true});
    for (Block& block : blocks) {
        for (Path& path : block.warps[0].paths) {
            if (waits_for_grid(path)) path = {path.pc + 1, path.lanes, path.frame, path.join};
        }
    }
    for (Listener* listener : executor_.listeners) listener->grid_synced();
}

bool decode_grid_sync(Decoder& decoder) {
    using enum ptx::GridSyncPart;
    const ptx::GridSyncPart part = ptx::grid_sync_part(decoder.linker.program.module, decoder.instruction());
    if (part == None) return false;
    for (const std::string& modifier : decoder.instruction().modifiers) decoder.take(modifier);
    if (part == Abort) {
        decoder.emit({.run = report_plain_launch});
        decoder.emit({.flow = Flow::Exit});
        return true;
    }
    decoder.emit(part == Arrive ? Op{.run = arrive_at_grid_barrier}
                                : Op{.flow = Flow::Barrier, .variant = static_cast<u8>(BarrierKind::Grid)});
    // The two counts differ in their top bit, so the header's loop ends at its first test.
    const Ref count = decoder.constant(part == Arrive ? 0 : 1U << 31, Width::Narrow);
    decoder.emit({.run = run_copy, .to = {decoder.destination(decoder.operand(0))}, .from = {count}});
    return true;
}

}  // namespace gridlens::sim
