#include "gpu/sim/machine.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/launch/occupancy.h"

namespace gridlens::sim {
namespace {

std::vector<std::byte> packed_arguments(const Launch& launch, const ptx::Function& kernel, const Code& code) {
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

Context::Context(Machine& owner, Block& in_block, Warp& of_warp)
    : machine(owner),
      block(in_block),
      warp(of_warp),
      banks{nullptr, owner.constants(), owner.warp_specials(of_warp.place.warp), in_block.specials.data()} {}

Machine::Machine(const Job& job, const Launch& launch, Memory& memory, Detail detail)
    : job_(job),
      shape_(launch.shape),
      last_warp_(launch.last_warp),
      memory_(memory),
      detail_(detail),
      code_(code_of(job.program, launch.entry, detail)),
      arrays_(arrays_of(job, *code_, shape_)),
      parameters_(packed_arguments(launch, job.program->module.functions[code_->kernel], *code_)),
      warp_specials_(shape_.warps_per_block() * WarpRows * narrow_words),
      buffers_(static_cast<u32>(job.buffers.size())),
      first_shared_array_(static_cast<u32>(memory.segments.size())),
      shared_arrays_(static_cast<u32>(code_->shared.size())),
      analysis_(ptx::sync_analysis_of(job.program, launch.entry)),
      progress_(*this, analysis_),
      registers_(launch.registers) {
    for (u64 rank = 0; rank < shape_.block.count(); ++rank) {
        u32* const lane = &warp_specials_[rank / warp_size * WarpRows * narrow_words + rank % warp_size];
        const Dim3 index = index_of(rank, shape_.block);
        for (int axis = 0; axis < 3; ++axis) lane[static_cast<u64>(ThreadIndexRow + axis) * narrow_words] = index[axis];
        lane[u64{WarpIdRow} * narrow_words] = static_cast<u32>(rank / warp_size);
    }
    find_targets();
    if (!code_->prologue.empty()) run_prologue();
}

Block Machine::new_block() const {
    Block block;
    block.warps.resize(shape_.warps_per_block());
    for (Warp& warp : block.warps) warp.line_lanes.resize(code_->lines.size());
    block.shared.resize(code_->shared.size());
    block.specials.resize(u64{BlockRows} * narrow_words);
    set_rows(block.specials, BlockSizeRow, shape_.block);
    set_rows(block.specials, GridSizeRow, shape_.grid);
    set_row(block.specials, DynamicSharedRow, static_cast<u32>(shape_.shared_bytes));
    return block;
}

void Machine::run_prologue() {
    constants_.words = code_->constants;
    Block& block = blocks_.emplace_back(new_block());
    Context context(*this, block, block.warps[0]);
    context.enter(&constants_);
    context.lanes = context.warp.live = ~0U;
    for (const Op& op : code_->prologue) op.run(op, context);
}

void Machine::begin_wave(BlockQueue* queue) {
    queue_ = queue;
    live_warps_ = in_flight_ = slot_ = warp_ = 0;
    progress_.wave_begins();
}

void Machine::start(std::span<const u32> blocks) {
    begin_wave(nullptr);
    for (const u32 rank : blocks) begin_block(in_flight_, rank);
}

void Machine::start(BlockQueue& queue, u64 end) {
    begin_wave(&queue);
    while (queue.taken() < end && !queue.empty()) begin_block(in_flight_, queue.take());
}

bool Machine::begin_more_blocks() {
    if (!has_more_blocks()) return false;
    const u64 shared_bytes =
        shape_.shared_bytes +
        ptx::static_shared_bytes(job_.program->module, job_.program->module.functions[code_->kernel]);
    const u64 room = resident_blocks(shape_, shared_bytes, registers_), taken = queue_->taken();
    const auto has_ended = [](const Warp& warp) { return warp.live == 0; };
    for (u32 slot = 0; slot < room && has_more_blocks(); ++slot) {
        if (slot == in_flight_ || std::ranges::all_of(blocks_[slot].warps, has_ended))
            begin_block(slot, queue_->take());
    }
    return queue_->taken() != taken;
}

void Machine::begin_block(u32 slot, u32 rank) {
    if (slot == blocks_.size()) blocks_.push_back(new_block());
    if (slot == paces_.size()) paces_.emplace_back();
    if (slot == in_flight_) ++in_flight_;
    Block& block = blocks_[slot];
    live_warps_ += block.warps.size();
    const u32 threads = static_cast<u32>(shape_.block.count()), sm = rank % modelled_sms;
    // Dividing 64 bits, as index_of() does, takes several times as long.
    const Dim3 grid = shape_.grid;
    set_rows(block.specials, BlockIndexRow,
             rank < grid.x ? Dim3{rank, 0, 0} : Dim3{rank % grid.x, rank / grid.x % grid.y, rank / grid.x / grid.y});
    set_row(block.specials, SmRow, sm);
    paces_[slot].barriers = 0;
    for (u32 array = 0; array < block.shared.size(); ++array) {
        block.shared[array].assign(arrays_[first_shared_array() + array].bytes, std::byte{});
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

Frame* Machine::push_frame(Warp& warp, u32 lanes, const Routine& routine, Frame* caller) {
    const u32 below = caller == nullptr ? 0 : caller->local_end;
    const u32 start = routine.local_bytes == 0 ? below : (below + 15) / 16 * 16;
    const u32 depth = caller == nullptr ? 0 : caller->depth + 1;
    if (depth > deepest_call || start + routine.local_bytes > most_stack_bytes) return nullptr;
    Frame* const frame = frames_.take(routine);
    frame->caller = caller;
    frame->depth = depth;
    frame->stack_bytes = 0;
    frame->lanes = lanes;
    frame->line = 0;
    frame->local_start = start;
    frame->local_end = start + routine.local_bytes;
    for (const u32 lane : EachLane(routine.local_bytes == 0 ? 0 : lanes)) {
        warp.stack[lane].resize(below);
        warp.stack[lane].resize(frame->local_end);
        warp.stack_set[lane].resize(frame->local_end);
        std::ranges::copy(routine.first_stack_set, warp.stack_set[lane].begin() + start);
    }
    return frame;
}

void Machine::begin_warp(Warp& warp) {
    warp.frame = push_frame(warp, warp.live, code_->routines[code_->kernel], nullptr);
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
    warp.meeting.present = 0;
    warp.spin.addresses = {};
    warp.spin.repeats = 0;
    if (warp.loops != 0) {
        warp.own_loops = {};
        warp.cycle.clear();
    }
    warp.strayed = false;
    stored_at(warp) = warp.clock = warp.loops = warp.joint_loops = 0;
    for (Listener* listener : listeners) listener->warp_begins(warp.place);
}

void Machine::end_warp(const Warp& warp) {
    for (Listener* listener : listeners) {
        listener->warp_ends(warp.place, std::span(code_->lines).subspan(1), std::span(warp.line_lanes).subspan(1));
    }
}

bool Machine::prepare_round(Block& block) {
    open_barriers(*this, block);
    for (Warp& warp : block.warps) {
        for (Path& path : warp.paths) {
            if (path.wait == Wait::Resting) path.wait = Wait::None;
        }
    }
    return halted_ || std::ranges::any_of(block.warps, can_run);
}

bool Machine::next_turn() {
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
            const auto stuck =
                std::ranges::find_if(blocks_[slot].warps, [](const Warp& warp) { return warp.live != 0; });
            if (stuck == blocks_[slot].warps.end()) continue;
            const Path& path = stuck->paths.back();
            const u32 line = path.frame->routine->ops[path.pc].line;
            halt(*stuck, path.lanes, line != 0 ? line : path.frame->line,
                 "it waits for threads that are waiting somewhere else");
        }
        if (!halted_) progress_.round_ends(live_warps_);
    }
    return false;
}

bool Machine::run_turn(Control& control) {
    Block& block = blocks_[slot_];
    Warp& warp = block.warps[warp_];
    if (!warp.started) begin_warp(warp);
    Context context(*this, block, warp);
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

void Machine::finish(Control& control) {
    while (next_turn()) {
        control.throw_if_cancelled();
        run_turn(control);
    }
}

void Machine::report(FindingKind kind, const Warp& warp, u32 lanes, u32 line, std::string detail, AssertSite site) {
    Fault fault = {
        .kind = kind, .detail = std::move(detail), .thread = warp.place.first_thread + first_lane(lanes), .line = line};
    for (const u32 lane : EachLane(kind == FindingKind::Assertion ? lanes : 0))
        site.threads.push_back(warp.place.first_thread + lane);
    fault.evidence.assertion = std::move(site);
    report(fault);
}

void Machine::halt(const Warp& warp, u32 lanes, u32 line, std::string detail, Halt why) {
    halt({.kind = FindingKind::NoProgress,
          .detail = std::move(detail),
          .thread = warp.place.first_thread + first_lane(lanes),
          .line = line,
          .halt = why});
}

void Machine::halt(const Fault& fault) {
    for (Listener* listener : listeners) listener->failed(fault);
    stop();
}

void Machine::stop() {
    halted_ = true;
    for (const Block& block : blocks()) {
        for (const Warp& other : block.warps) {
            if (other.started && other.live != 0) end_warp(other);
        }
    }
}

}  // namespace gridlens::sim
