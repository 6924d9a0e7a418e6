#include "gpu/sim/executor.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/launch/occupancy.h"
#include "gpu/sim/barriers.h"
#include "gpu/sim/interpreter.h"

namespace gridlens::sim {
namespace {

std::vector<std::byte> packed_arguments(const Launch& launch, const ptx::Function& kernel, const DecodedKernel& code) {
    if (launch.arguments.size() != kernel.parameters.size()) {
        throw BadInput(fmt::format("{} takes {}, and the launch passes {}.", launch.entry,
                                   counted(kernel.parameters.size(), "argument"), launch.arguments.size()));
    }
    std::vector<std::byte> packed(code.parameter_offsets.back());
    for (std::size_t number = 0; number < launch.arguments.size(); ++number) {
        const std::vector<std::byte>& bytes = launch.arguments[number].bytes;
        if (bytes.size() != kernel.parameters[number].bytes()) {
            throw BadInput(fmt::format("Argument {} of {} has {}, and the launch passes {}.", number + 1, launch.entry,
                                       counted(kernel.parameters[number].bytes(), "byte"), bytes.size()));
        }
        std::ranges::copy(bytes, packed.begin() + code.parameter_offsets[number]);
    }
    return packed;
}

void set_row(Words& bank, u32 row, u32 value) {
    u32* const words = &bank[u64{row} * narrow_words];
    if (words[0] != value) std::fill_n(words, warp_size, value);
}

void set_rows(Words& bank, u32 row, Dim3 value) {
    for (int axis = 0; axis < 3; ++axis) set_row(bank, row + axis, value[axis]);
}

bool can_run(const Warp& warp) {
    return !warp.started || std::ranges::any_of(warp.paths, [](const Path& path) { return path.wait == Wait::None; });
}

}  // namespace

OpContext::OpContext(Executor& owner, Block& in_block, Warp& of_warp)
    : executor(owner),
      block(in_block),
      warp(of_warp),
      banks{nullptr, owner.constants(), owner.warp_specials(of_warp.place.warp), in_block.specials.data()} {}

Executor::Executor(const Job& job, const Launch& launch, Memory& memory, DecodeMode mode)
    : job_(job),
      shape_(launch.shape),
      last_warp_(launch.last_warp),
      memory_(memory),
      code_(decoded_kernel(job.program, launch.entry, mode)),
      arrays_(job, code_, shape_),
      parameters_(packed_arguments(launch, job.program->module.functions[code_.kernel], code_)),
      warp_specials_(shape_.warps_per_block() * WarpRows * narrow_words),
      analysis_(ptx::sync_analysis_of(job.program, launch.entry)),
      hang_detector_(*this),
      registers_(launch.registers),
      cooperative_(launch.cooperative_sms != 0) {
    for (u64 rank = 0; rank < shape_.block.count(); ++rank) {
        u32* const lane = &warp_specials_[rank / warp_size * WarpRows * narrow_words + rank % warp_size];
        const Dim3 index = index_of(rank, shape_.block);
        for (int axis = 0; axis < 3; ++axis) lane[static_cast<u64>(ThreadIndexRow + axis) * narrow_words] = index[axis];
        lane[u64{WarpIdRow} * narrow_words] = static_cast<u32>(rank / warp_size);
    }
    if (!code_.prologue.empty()) run_prologue();
}

Block Executor::new_block() const {
    Block block;
    block.warps.resize(shape_.warps_per_block());
    for (Warp& warp : block.warps) warp.line_lanes.resize(code_.marks());
    block.shared.resize(code_.shared.size());
    block.specials.resize(u64{BlockRows} * narrow_words);
    set_rows(block.specials, BlockSizeRow, shape_.block);
    set_rows(block.specials, GridSizeRow, shape_.grid);
    set_row(block.specials, DynamicSharedRow, static_cast<u32>(shape_.shared_bytes));
    set_row(block.specials, CooperativeRow, cooperative_ ? 1 : 0);
    return block;
}

void Executor::run_prologue() {
    constants_.words = code_.constants;
    Block& block = blocks_.emplace_back(new_block());
    OpContext context(*this, block, block.warps[0]);
    context.enter(&constants_);
    context.lanes = context.warp.live = ~0U;
    for (const Op& op : code_.prologue) op.run(op, context);
}

void Executor::begin_wave(BlockQueue* queue) {
    queue_ = queue;
    live_warps_ = in_flight_ = slot_ = warp_ = 0;
    hang_detector_.wave_begins();
}

void Executor::start(u32 block) {
    begin_wave(nullptr);
    begin_block(0, block);
}

void Executor::start(BlockQueue& queue, u64 end) {
    begin_wave(&queue);
    while ((queue.taken() < end || cooperative_) && !queue.empty()) begin_block(in_flight_, queue.take());
}

bool Executor::begin_more_blocks() {
    if (!has_more_blocks()) return false;
    const u64 shared_bytes =
        shape_.shared_bytes +
        ptx::static_shared_bytes(job_.program->module, job_.program->module.functions[code_.kernel]);
    const u64 room = resident_blocks(shape_, shared_bytes, registers_), taken = queue_->taken();
    for (u32 slot = 0; slot < room && has_more_blocks(); ++slot) {
        if (slot == in_flight_ || blocks_[slot].first_unfinished() == nullptr) begin_block(slot, queue_->take());
    }
    return queue_->taken() != taken;
}

void Executor::begin_block(u32 slot, u32 rank) {
    if (slot == blocks_.size()) blocks_.push_back(new_block());
    if (slot == in_flight_) ++in_flight_;
    Block& block = blocks_[slot];
    live_warps_ += block.warps.size();
    const u32 threads = static_cast<u32>(shape_.block.count()), sm = rank % modelled_sms;
    // Dividing 64 bits, as index_of() does, takes several times as long.
    const Dim3 grid = shape_.grid;
    set_rows(block.specials, BlockIndexRow,
             rank < grid.x ? Dim3{rank, 0, 0} : Dim3{rank % grid.x, rank / grid.x % grid.y, rank / grid.x / grid.y});
    set_row(block.specials, SmRow, sm);
    block.barriers_passed = 0;
    for (u32 array = 0; array < block.shared.size(); ++array) {
        block.shared[array].assign(arrays_[arrays_.first_shared() + array].bytes, std::byte{});
    }
    u32 first = 0;
    for (Warp& warp : block.warps) {
        const u32 lanes = ~0U >> (warp_size - std::min(threads - first, warp_size));
        warp.place = {slot, rank, first / warp_size, rank * threads + first, lanes, sm};
        warp.live = lanes;
        warp.started = false;
        first += warp_size;
    }
    for (Listener* listener : listeners) listener->block_begins(slot);
}

CallFrame* Executor::push_frame(Warp& warp, u32 lanes, const Routine& routine, CallFrame* caller) {
    const u32 below = caller == nullptr ? 0 : caller->local_end;
    const u32 start = routine.local_bytes == 0 ? below : (below + 15) / 16 * 16;
    const u32 depth = caller == nullptr ? 0 : caller->depth + 1;
    if (depth > deepest_call || start + routine.local_bytes > most_stack_bytes) return nullptr;
    CallFrame* const frame = frames_.take(routine);
    frame->caller = caller;
    frame->depth = depth;
    frame->stack_bytes = 0;
    frame->lanes = lanes;
    frame->line = 0;
    frame->local_start = start;
    frame->local_end = start + routine.local_bytes;
    if (routine.local_bytes != 0) warp.stack.begin_frame(lanes, below, start, routine);
    return frame;
}

void Executor::begin_warp(Warp& warp) {
    warp.frame = push_frame(warp, warp.live, code_.routines[code_.kernel], nullptr);
    if (warp.frame == nullptr) {
        throw Unsupported(
            fmt::format("The kernel needs more than {} of local memory for each thread, which is a GPU's limit.",
                        byte_size(most_stack_bytes)));
    }
    warp.started = true;
    warp.paths.clear();
    warp.paths.push_back({0, warp.live, warp.frame});
    warp.joins.clear();
    std::ranges::fill(warp.line_lanes, 0);
    warp.collective.present = 0;
    warp.spin.addresses = {};
    warp.spin.repeats = 0;
    warp.lane_loops.clear();
    warp.cycle_detectors.clear();
    warp.went_out_of_bounds = false;
    warp.stored_at = warp.clock = warp.loops = 0;
    for (Listener* listener : listeners) listener->warp_begins(warp.place);
}

void Executor::end_warp(const Warp& warp) {
    spread_marks(code_, warp);
    for (Listener* listener : listeners) {
        listener->warp_ends(warp.place, std::span(code_.lines).subspan(1),
                            std::span(warp.line_lanes).subspan(1, code_.lines.size() - 1));
    }
}

bool Executor::prepare_round(Block& block) {
    open_barriers(*this, block);
    for (Warp& warp : block.warps) {
        for (Path& path : warp.paths) {
            if (path.wait == Wait::Yielded) path.wait = Wait::None;
        }
    }
    return halted_ || std::ranges::any_of(block.warps, can_run);
}

bool Executor::next_warp() {
    while (!halted_ && live_warps_ != 0) {
        if (slot_ == in_flight_) {
            slot_ = 0;
            ++warp_;
        }
        if (warp_ < blocks_[0].warps.size()) {
            if (can_run(current_warp())) return true;
            ++slot_;
            continue;
        }
        warp_ = 0;
        for (u32 slot = 0; slot < in_flight_ && !halted_; ++slot) {
            if (prepare_round(blocks_[slot])) continue;
            const Warp* const stuck = blocks_[slot].first_unfinished();
            if (stuck == nullptr || grid_barrier_.holds(blocks_[slot])) continue;
            halt(*stuck, stuck->paths.back().lanes, stuck->paths.back().user_line(),
                 "it waits for threads that are waiting somewhere else");
        }
        if (!halted_) grid_barrier_.round_ends();
        if (!halted_) hang_detector_.round_ends(live_warps_);
    }
    return false;
}

bool Executor::run_slice(Control& control) {
    control.throw_if_cancelled();
    Block& block = blocks_[slot_];
    Warp& warp = block.warps[warp_];
    if (!warp.started) begin_warp(warp);
    OpContext context(*this, block, warp);
    if (!run_warp(context, control)) return false;
    if (warp.live == 0) {
        frames_.give_back(warp.frame);
        --live_warps_;
        end_warp(warp);
        if (last_warp_ == warp.place.first_thread) stop();
    }
    ++slot_;
    return true;
}

void Executor::finish(Control& control) {
    while (next_warp()) run_slice(control);
}

void Executor::report_assertion(const OpContext& context, const Op& op, std::string detail, AssertSite site) const {
    for (const u32 lane : EachLane(context.lanes)) site.threads.push_back(context.thread(lane));
    report({.kind = FindingKind::Assertion,
            .detail = std::move(detail),
            .thread = context.thread(first_lane(context.lanes)),
            .line = context.line(op),
            .evidence = {.assertion = std::move(site)}});
}

void Executor::halt(const Warp& warp, u32 lanes, u32 line, std::string detail, Halt why) {
    halt({.kind = FindingKind::NoProgress,
          .detail = std::move(detail),
          .thread = warp.place.first_thread + first_lane(lanes),
          .line = line,
          .halt = why});
}

void Executor::halt(const Fault& fault) {
    report(fault);
    stop();
}

void Executor::stop() {
    halted_ = true;
    for (const Block& block : blocks()) {
        for (const Warp& other : block.warps) {
            if (other.started && other.live != 0) end_warp(other);
        }
    }
}

}  // namespace gridlens::sim
