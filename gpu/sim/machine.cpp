#include "gpu/sim/machine.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/core/text.h"
#include "gpu/sim/addresses.h"

namespace gridlens::sim {
namespace {

std::vector<Array> arrays_of(const Job& job, const Code& code, const LaunchShape& shape) {
    std::vector<Array> arrays;
    arrays.reserve(job.buffers.size() + job.program->module.variables.size() + code.shared.size() + 3);
    for (const Buffer& buffer : job.buffers) {
        arrays.push_back({buffer.name, MemorySpace::Global, arrays.size(), buffer.type, buffer.bytes(), buffer.shape});
    }
    for (const ptx::Variable& variable : job.program->module.variables) {
        arrays.push_back(variable.space == ptx::Space::Shared ? Array{} : array_of(*job.program, variable));
    }
    for (u32 number = 0; number < code.shared.size(); ++number) {
        Array& array = arrays.emplace_back(code.shared[number]);
        if (code.dynamic_shared != number) continue;
        array.bytes = shape.shared_bytes;
        array.extents = {array.elements()};
        array.dynamic = true;
    }
    arrays.push_back({.space = MemorySpace::Local});
    arrays.push_back({.space = MemorySpace::Constant, .bytes = code.parameter_offsets.back()});
    arrays.emplace_back();
    return arrays;
}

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

void set_row(std::vector<u32>& bank, u32 row, u32 value) {
    std::fill_n(&bank[u64{row} * narrow_words], warp_size, value);
}

void set_rows(std::vector<u32>& bank, u32 row, Dim3 value) {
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
      banks{nullptr, owner.code().constants.data(), owner.warp_specials(of_warp.place.warp), in_block.specials.data()} {
}

Machine::Machine(const Job& job, const Launch& launch, Memory& memory, Detail detail)
    : job_(job),
      shape_(launch.shape),
      last_warp_(launch.last_warp),
      memory_(memory),
      detail_(detail),
      code_(code_of(job.program, launch.entry, detail)),
      arrays_(arrays_of(job, *code_, shape_)),
      parameters_(packed_arguments(launch, job.program->module.functions[code_->kernel], *code_)),
      warp_specials_(shape_.warps_per_block() * WarpRows * narrow_words) {
    for (u64 rank = 0; rank < shape_.block.count(); ++rank) {
        u32* const lane = &warp_specials_[rank / warp_size * WarpRows * narrow_words + rank % warp_size];
        const Dim3 index = index_of(rank, shape_.block);
        for (int axis = 0; axis < 3; ++axis) lane[static_cast<u64>(ThreadIndexRow + axis) * narrow_words] = index[axis];
        lane[u64{WarpIdRow} * narrow_words] = static_cast<u32>(rank / warp_size);
    }
}

u64 Machine::in_window(u64 address) const {
    if (address < latest_placement_.begin || address >= latest_placement_.end) {
        const auto found = std::ranges::upper_bound(job_.placements, address, {}, &Placement::end);
        if (found == job_.placements.end() || address < found->begin) return address;
        latest_placement_ = *found;
    }
    const u64 array = latest_placement_.array, buffers = job_.buffers.size();
    const u64 origin = array < buffers ? buffer_address(array) : window_origin(variable_windows + array - buffers);
    return origin + (address - latest_placement_.address);
}

u32 Machine::array_at(u64 address) const {
    const u64 window = window_of(address);
    const u64 buffers = job_.buffers.size();
    if (window - first_window < buffers) return static_cast<u32>(window - first_window);
    if (window - shared_windows < code_->shared.size())
        return first_shared_array() + static_cast<u32>(window - shared_windows);
    if (window == local_window) return last_array(LastArray::Stack);
    if (window - variable_windows < first_shared_array() - buffers)
        return static_cast<u32>(buffers + window - variable_windows);
    return last_array(window == parameter_window ? LastArray::Parameters : LastArray::Nothing);
}

void Machine::start(std::span<const u32> blocks) {
    const auto threads = static_cast<u32>(shape_.block.count());
    while (blocks_.size() < blocks.size()) {
        Block& block = blocks_.emplace_back();
        block.warps.resize(shape_.warps_per_block());
        block.shared.resize(code_->shared.size());
        block.specials.resize(u64{BlockRows} * narrow_words);
        set_rows(block.specials, BlockSizeRow, shape_.block);
        set_rows(block.specials, GridSizeRow, shape_.grid);
        set_row(block.specials, DynamicSharedRow, static_cast<u32>(shape_.shared_bytes));
    }
    in_flight_ = static_cast<u32>(blocks.size());
    live_warps_ = in_flight_ * shape_.warps_per_block();
    slot_ = warp_ = 0;
    paces_.assign(in_flight_, {});
    for (u32 slot = 0; slot < in_flight_; ++slot) {
        Block& block = blocks_[slot];
        const u32 rank = blocks[slot], sm = rank % modelled_sms;
        set_rows(block.specials, BlockIndexRow, index_of(rank, shape_.grid));
        set_row(block.specials, SmRow, sm);
        for (u32 array = 0; array < block.shared.size(); ++array) {
            block.shared[array].assign(arrays_[first_shared_array() + array].bytes, std::byte{});
        }
        for (u32 number = 0; number < block.warps.size(); ++number) {
            const u32 first = number * warp_size;
            const u32 lanes = ~0U >> (warp_size - std::min(threads - first, warp_size));
            block.warps[number].place = {slot, rank, number, rank * threads + first, lanes, sm};
            block.warps[number].live = lanes;
            block.warps[number].started = false;
        }
        for (Listener* listener : listeners) listener->block_begins(slot);
    }
}

Frame* Machine::push_frame(Warp& warp, u32 lanes, const Routine& routine, Frame* caller) {
    const u32 below = caller == nullptr ? 0 : caller->local_end;
    const u32 start = routine.local_bytes == 0 ? below : (below + 15) / 16 * 16;
    const u32 depth = caller == nullptr ? 0 : caller->depth + 1;
    if (depth > deepest_call || start + routine.local_bytes > most_stack_bytes) return nullptr;
    Frame* const frame = frames_.take(routine);
    frame->caller = caller;
    frame->depth = depth;
    frame->lanes = lanes;
    frame->line = 0;
    frame->local_start = start;
    frame->local_end = start + routine.local_bytes;
    const auto renew = [&](std::vector<std::byte>& stack) {
        stack.resize(below);
        stack.resize(frame->local_end);
    };
    for (const u32 lane : EachLane(routine.local_bytes == 0 ? 0 : lanes)) {
        renew(warp.stack[lane]);
        if (keeps_set_bytes()) renew(warp.stack_set[lane]);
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
    warp.paths.assign(1, {0, warp.live, warp.frame});
    warp.joins.clear();
    warp.line_lanes.assign(code_->lines.size(), 0);
    warp.meeting.present = 0;
    warp.spin = {};
    if (warp.loops != 0) {
        warp.own_loops = {};
        warp.cycle = {};
    }
    warp.clock = warp.loops = warp.joint_loops = 0;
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
    for (Listener* listener : listeners) listener->failed(fault);
}

void Machine::halt(const Warp& warp, u32 lanes, u32 line, std::string detail) {
    report(FindingKind::NoProgress, warp, lanes, line, std::move(detail));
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
