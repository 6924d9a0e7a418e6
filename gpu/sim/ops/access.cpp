#include "gpu/sim/ops/access.h"

#include <algorithm>
#include <utility>

#include "gpu/sim/deferred_atomics.h"
#include "gpu/sim/executor.h"
#include "gpu/sim/ops/stack_rows.h"
#include "gpu/sim/stack.h"

namespace gridlens::sim {
namespace {

constexpr u32 widest_access = 16;

/// One instruction's data, lane after lane.
using Data = std::array<std::byte, std::size_t{warp_size} * widest_access>;

struct Transfer {
    Operation operation = Operation::Read;
    u32 bytes = 0;
    Row<u64> addresses;
    bool adjacent = false;  ///< all 32 lanes run, and each address is right after the one before
    Data values, before;
};

/// With a constant size, a copy is one instruction.
void copy_bytes(void* to, const void* from, u32 bytes) {
    if (bytes == 4) {
        std::memcpy(to, from, 4);
    } else if (bytes == 8) {
        std::memcpy(to, from, 8);
    } else {
        std::memcpy(to, from, bytes);
    }
}

void copy_lanes(void* to, const void* from, u32 bytes) {
    if (bytes == 4) {
        copy_row<u32>(to, from);
    } else {
        std::memcpy(to, from, u64{bytes} * warp_size);
    }
}

void find_addresses(const Op& op, const OpContext& context, Row<u64>& addresses) {
    if (op.address.width == Width::Wide) {
        copy_row<u64>(addresses.data(), context.words(op.address));
    } else {
        std::copy_n(context.words(op.address), warp_size, addresses.begin());
    }
    if (const i64 offset = op.offset; offset != 0) {
        for (u64& address : addresses) address += offset;
    }
    if (op.space == ptx::Space::Shared) std::ranges::transform(addresses, addresses.begin(), shared_to_generic);
    if (op.space == ptx::Space::Local) std::ranges::transform(addresses, addresses.begin(), local_to_generic);
    if (context.executor.job().placements.empty()) return;
    for (const u32 lane : EachLane(context.lanes))
        addresses[lane] = context.executor.arrays().in_window(addresses[lane]);
}

/// Sorts `lanes` into done, outside and misaligned.
void judge(WarpAccess& access, u32 lanes, u64 array_bytes, bool adjacent) {
    const u64 bytes = access.bytes;
    const u64 last = array_bytes - bytes;
    // The top bit of either is set if any offset is below 0 or past `last`; the low bits of `lows` if any is
    // misaligned.
    u64 signs = last - static_cast<u64>(access.offsets.back()), lows = access.offsets.front();
    if (lanes == ~0U && !adjacent) {
        for (const i64 offset : access.offsets) {
            signs |= last - static_cast<u64>(offset);
            lows |= static_cast<u64>(offset);
        }
    }
    if (lanes != ~0U || (signs | lows) >> 63 != 0 || (lows & (bytes - 1)) != 0) {
        for (const u32 lane : EachLane(lanes)) {
            const auto offset = static_cast<u64>(access.offsets[lane]);
            if (array_bytes < bytes || offset > last) {
                access.outside |= 1U << lane;
            } else if ((offset & (bytes - 1)) != 0) {
                access.misaligned |= 1U << lane;
            }
        }
    }
    access.done = lanes & ~(access.outside | access.misaligned);
    access.adjacent = adjacent && access.done == ~0U;
}

bool is_adjacent(const Transfer& transfer) {
    u64 gaps = 0, expected = transfer.addresses[0];
    for (const u64 address : transfer.addresses) {
        gaps |= address ^ expected;
        expected += transfer.bytes;
    }
    return gaps == 0 && window_of(transfer.addresses.front()) == window_of(transfer.addresses.back());
}

void move_lane(const Op& op, const OpContext& context, Transfer& transfer, u32 lane, std::byte* memory) {
    const u32 bytes = transfer.bytes;
    std::byte* const value = &transfer.values[u64{lane} * bytes];
    if (transfer.operation == Operation::Read) return copy_bytes(value, memory, bytes);
    copy_bytes(&transfer.before[u64{lane} * bytes], memory, bytes);
    if (transfer.operation == Operation::Atomic) {
        u64 old = 0;
        copy_bytes(&old, memory, bytes);
        const u64 next = op.formula(op, {old, context.get(op.from[0], lane), context.get(op.from[1], lane)}).first;
        copy_bytes(value, &next, bytes);
    }
    copy_bytes(memory, value, bytes);
}

/// Gives the atomic to a worker's log. False if it must be done now.
bool defer_atomic(const Op& op, const OpContext& context, Transfer& transfer, const WarpAccess& access) {
    AtomicLog* const log = context.executor.atomic_log;
    if (log == nullptr || access.done == 0 || !log->takes(op, access.line, access.array)) return false;
    for (const u32 lane : EachLane(access.done)) {
        const auto place = static_cast<u32>(access.offsets[lane] / transfer.bytes);
        const auto operand = std::bit_cast<std::array<u32, 2>>(context.get(op.from[0], lane));
        log->add(op, access.array, 1, &place, operand.data());
    }
    transfer.before = {};
    return true;
}

void move_data(const Op& op, OpContext& context, Transfer& transfer, const WarpAccess& access) {
    if (transfer.operation == Operation::Atomic && defer_atomic(op, context, transfer, access)) return;
    Executor& executor = context.executor;
    const u64 bytes = transfer.bytes;
    const u32 first_shared = executor.arrays().first_shared();
    Segment* const segment = access.array < first_shared ? &executor.segment(access.array) : nullptr;
    const bool shared = access.array - first_shared < context.block.shared.size();
    std::byte* const base =
        shared ? context.block.shared[access.array - first_shared].data() : executor.parameters().data();
    const auto start = [segment, base, writes = transfer.operation != Operation::Read](i64 offset, u64 span) {
        return (segment != nullptr ? segment->use(offset, span, writes) : base) + offset;
    };
    if (transfer.operation != Operation::Atomic && access.adjacent) {
        std::byte* const memory = start(access.offsets[0], bytes * warp_size);
        const bool reads = transfer.operation == Operation::Read;
        copy_lanes((reads ? transfer.values : transfer.before).data(), memory, transfer.bytes);
        if (!reads) copy_lanes(memory, transfer.values.data(), transfer.bytes);
    } else if (transfer.operation == Operation::Read && bytes == 4) {
        for (const u32 lane : EachLane(access.done))
            std::memcpy(&transfer.values[u64{lane} * 4], start(access.offsets[lane], 4), 4);
    } else {
        for (const u32 lane : EachLane(access.done))
            move_lane(op, context, transfer, lane, start(access.offsets[lane], bytes));
    }
}

/// Gives 0 to the lanes whose access was blocked.
void answer_blocked(Transfer& transfer, u32 lanes) {
    Data& answer = transfer.operation == Operation::Read ? transfer.values : transfer.before;
    for (const u32 lane : EachLane(lanes)) std::memset(&answer[u64{lane} * transfer.bytes], 0, transfer.bytes);
}

/// `tagged` has each lane's offset in the stack's window.
void report_local_atomic(const Op& op, const OpContext& context, const Row<i64>& tagged, u32 lanes) {
    Fault fault = {.kind = FindingKind::InvalidAtomic,
                   .space = MemorySpace::Local,
                   .thread = context.thread(first_lane(lanes)),
                   .operation = Operation::Atomic,
                   .line = context.line(op)};
    const i64 offset = stack_offset_of(tagged[first_lane(lanes)]);
    if (const auto variable = variable_at(*context.frame, offset)) {
        fault.array = variable->source->name;
        fault.index = (offset - variable->begin) / variable->source->type.bytes;
    }
    context.executor.report(fault);
}

/// The listeners hear only of the lanes that are blocked. `access` has the tagged offsets.
void serve_stack(const Op& op, OpContext& context, Transfer& transfer, const WarpAccess& access, u32 lanes) {
    Warp& warp = context.warp;
    if (transfer.operation == Operation::Atomic) report_local_atomic(op, context, access.offsets, lanes);
    bool unset = false;
    for (const u32 lane : EachLane(lanes)) {
        const StackRange range = stack_range(context, access.offsets[lane]);
        const i64 offset = stack_offset_of(access.offsets[lane]);
        const bool inside = range.holds(offset, transfer.bytes);
        if (inside && offset % transfer.bytes == 0) {
            std::array<std::byte, widest_access> room;
            const std::span bytes = std::span(room).first(transfer.bytes);
            warp.stack.read(lane, offset, bytes);
            move_lane(op, context, transfer, lane, bytes.data());
            unset |= transfer.operation != Operation::Write && !warp.stack.is_set(lane, offset, bytes.size());
            if (transfer.operation != Operation::Read) warp.stack.write(lane, offset, bytes);
            continue;
        }
        warp.went_out_of_bounds |= !inside;
        WarpAccess blocked = access;
        blocked.array = range.array;
        blocked.offsets[lane] = offset - range.begin;
        (inside ? blocked.misaligned : blocked.outside) = 1U << lane;
        answer_blocked(transfer, 1U << lane);
        for (Listener* listener : context.executor.listeners) listener->accessed(warp.place, blocked);
    }
    if (unset) context.executor.report_unset(warp);
}

/// Serves lanes whose addresses are all in one window.
void serve(const Op& op, OpContext& context, Transfer& transfer, u32 lanes) {
    Executor& executor = context.executor;
    const u64 address = transfer.addresses[first_lane(lanes)];
    WarpAccess access;
    access.array = executor.arrays().array_at(address);
    access.operation = transfer.operation;
    access.bytes = transfer.bytes;
    access.line = context.line(op);
    access.running = context.lanes;
    access.instruction = op.source;
    access.values = transfer.values.data();
    access.before = transfer.before.data();
    access.strength = transfer.operation == Operation::Atomic ? Strength::Atomic : static_cast<Strength>(op.variant);

    const Array& array = executor.arrays()[access.array];
    const bool wild = access.array == executor.arrays().special(SpecialArray::Nothing);
    const bool forbidden = array.space == MemorySpace::Constant && transfer.operation != Operation::Read;
    const u64 origin = wild ? 0 : window_origin(window_of(address));
    // Only a wild address can be so high that sums with its offset would overflow.
    const u64 kept_bits = ~u64{0} >> (wild ? 2 : 0);
    for (u32 lane = 0; lane < warp_size; ++lane)
        access.offsets[lane] = static_cast<i64>((transfer.addresses[lane] - origin) & kept_bits);
    if (array.space == MemorySpace::Local) return serve_stack(op, context, transfer, access, lanes);
    judge(access, lanes, forbidden ? 0 : array.bytes, transfer.adjacent);
    context.warp.went_out_of_bounds |= access.outside != 0;
    move_data(op, context, transfer, access);
    answer_blocked(transfer, lanes & ~access.done);
    if (access.array == executor.arrays().special(SpecialArray::Parameters)) access.done = 0;
    if (access.lanes() == 0) return;
    for (Listener* listener : executor.listeners) listener->accessed(context.warp.place, access);
}

void transfer_all(const Op& op, OpContext& context, Transfer& transfer) {
    find_addresses(op, context, transfer.addresses);
    transfer.adjacent = context.lanes == ~0U && is_adjacent(transfer);
    if (transfer.adjacent) return serve(op, context, transfer, context.lanes);
    for (u32 left = context.lanes; left != 0;) {
        const u64 first = transfer.addresses[first_lane(left)];
        u64 differing = 0;
        for (const u64 address : transfer.addresses) differing |= address ^ first;
        u32 lanes = left;
        for (const u32 lane : EachLane(window_of(differing) == 0 ? 0 : left)) {
            if (window_of(transfer.addresses[lane] ^ first) != 0) lanes &= ~(1U << lane);
        }
        serve(op, context, transfer, lanes);
        left &= ~lanes;
    }
}

/// Whether the operand is a row of numbers of just this type's size.
bool fills(Type type, Ref ref) {
    return type.bytes >= 4 && ref.width == (type.bytes == 4 ? Width::Narrow : Width::Wide);
}

void to_registers(const Op& op, OpContext& context, const Data& data) {
    const u32 size = op.type.bytes;
    if (op.count == 1 && size == 4 && op.to[0].width == Width::Narrow) return context.put<u32>(op.to[0], data.data());
    if (op.count == 1 && size == 8 && op.to[0].width == Width::Wide) return context.put<u64>(op.to[0], data.data());
    for (const u32 lane : EachLane(context.lanes)) {
        for (u32 part = 0; part < op.count; ++part) {
            u64 bits = 0;
            copy_bytes(&bits, &data[u64{lane * op.count + part} * size], size);
            context.set(op.to[part], lane, extended(op.type, bits));
        }
    }
}

void from_registers(const Op& op, const OpContext& context, Data& data) {
    const u32 size = op.type.bytes;
    if (op.count == 1 && fills(op.type, op.from[0])) return copy_lanes(data.data(), context.words(op.from[0]), size);
    for (const u32 lane : EachLane(context.lanes)) {
        for (u32 part = 0; part < op.count; ++part) {
            const u64 bits = context.get(op.from[part], lane);
            copy_bytes(&data[u64{lane * op.count + part} * size], &bits, size);
        }
    }
}

void note_poll(OpContext& context, const Transfer& transfer) {
    context.warp.spin.note_poll(transfer.addresses[first_lane(context.lanes)]);
}

u64 generic_address(const Op& op, const OpContext& context, u32 lane) {
    return to_generic(op.space, context.get(op.address, lane) + op.offset);
}

/// Which of DecodedKernel::shared, or a number past them all.
u64 shared_array_at(u64 address) { return std::min(window_of(address) - shared_windows, most_shared_arrays); }

bool in_tile_memory(const Op& op, const OpContext& context) {
    const auto& tile_memory = context.executor.code().tile_memory;
    return tile_memory.any() && tile_memory[shared_array_at(generic_address(op, context, first_lane(context.lanes)))];
}

Op as_atomic(Op op) {
    op.variant = static_cast<u8>(Strength::Atomic);
    return op;
}

/// A GPU clears the barriers of tiles itself, so the checks are told that this one is set.
void announce_barrier(const Op& op, OpContext& context) {
    const u32 lane = first_lane(context.lanes);
    const u64 address = generic_address(op, context, lane);
    const Row<u32> zeros{};
    WarpAccess access = {.array = context.executor.arrays().array_at(address),
                         .operation = Operation::Write,
                         .bytes = sizeof(u32),
                         .line = context.line(op),
                         .done = 1U << lane,
                         .values = std::as_bytes(std::span(zeros)).data(),
                         .before = std::as_bytes(std::span(zeros)).data(),
                         .strength = Strength::Atomic};
    access.offsets.fill(offset_in_window(address));
    const u64 size = context.executor.arrays()[access.array].bytes, offset = access.offsets[0];
    if (offset >= size || offset + access.bytes > size) return;
    for (Listener* listener : context.executor.listeners) listener->accessed(context.warp.place, access);
}

}  // namespace

void run_load(const Op& op, OpContext& context) {
    Transfer transfer;
    transfer.bytes = op.type.bytes * op.count;
    transfer_all(op, context, transfer);
    to_registers(op, context, transfer.values);
    if (static_cast<Strength>(op.variant) != Strength::Plain) note_poll(context, transfer);
}

void run_store(const Op& op, OpContext& context) {
    Transfer transfer;
    transfer.operation = Operation::Write;
    transfer.bytes = op.type.bytes * op.count;
    from_registers(op, context, transfer.values);
    transfer_all(op, context, transfer);
    if (window_of(transfer.addresses[first_lane(context.lanes)]) != local_window) context.warp.note_store();
}

void run_atomic(const Op& op, OpContext& context) {
    Transfer transfer;
    transfer.operation = Operation::Atomic;
    transfer.bytes = op.type.bytes;
    transfer.values = {};
    transfer_all(op, context, transfer);
    if (op.to[0]) to_registers(op, context, transfer.before);
    for (const u32 lane : EachLane(context.lanes)) {
        const u64 at = u64{lane} * transfer.bytes;
        if (std::memcmp(&transfer.before[at], &transfer.values[at], transfer.bytes) == 0) continue;
        context.warp.spin.repeats = 0;
        return;
    }
    note_poll(context, transfer);
}

void load_anywhere(const Op& op, OpContext& context) {
    if (load_from_stack(op, context)) return;
    if (!in_tile_memory(op, context)) return run_load(op, context);
    if (op.variant != 0) announce_barrier(op, context);
    run_load(as_atomic(op), context);
}

void store_anywhere(const Op& op, OpContext& context) {
    if (store_on_stack(op, context)) return;
    if (!in_tile_memory(op, context)) return run_store(op, context);
    run_store(as_atomic(op), context);
}

void atomic_anywhere(const Op& op, OpContext& context) {
    if (in_tile_memory(op, context)) announce_barrier(op, context);
    // Only in global memory does an f32 atomic flush subnormals.
    u32 shared = 0;
    for (const u32 lane : EachLane(op.ftz ? context.lanes : 0))
        shared |= shared_array_at(generic_address(op, context, lane)) < most_shared_arrays ? 1U << lane : 0;
    const u32 lanes = std::exchange(context.lanes, context.lanes & ~shared);
    if (context.lanes != 0) run_atomic(op, context);
    if (shared == 0) return;
    Op exact = op;
    exact.ftz = exact.to[0].scratch = false;
    context.lanes = shared;
    run_atomic(exact, context);
    context.lanes = lanes;
}

}  // namespace gridlens::sim
