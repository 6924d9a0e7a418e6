// What an access does differently because of the space that its address turns out to be in.
#include "gpu/sim/addresses.h"
#include "gpu/sim/machine.h"
#include "gpu/sim/ops/opcodes.h"
#include "gpu/sim/stack.h"

namespace gridlens::sim {
namespace {

/// -G keeps every struct and array on the stack, and no check needs to hear of an access that stays inside it.
/// False unless the access is plain, and aligned and inside in every lane.
bool find_stack_offsets(const Op& op, const Context& context, Row<u64>& offsets) {
    if (op.address.width != Width::Wide || op.space == ptx::Space::Shared || op.count != 1 || op.variant != 0)
        return false;
    const u64 window = (op.space == ptx::Space::Local ? local_origin : window_origin(local_window)) - op.offset;
    const u64 first = context.get(op.address, first_lane(context.lanes)) - window;
    if (first >= tag_bits(most_local_arrays + 1)) return false;
    const StackRange range = stack_range(context, static_cast<i64>(first));
    const u64 bytes = op.type.bytes, origin = window + tag_bits(tag_of(static_cast<i64>(first)));
    copy_row<u64>(offsets.data(), context.words(op.address));
    // The top bit of either is set if an offset is outside; the low bits of `lows` if one is misaligned.
    u64 signs = 0, lows = 0;
    for (u32 lane = 0; lane < warp_size; ++lane) {
        const u64 running = -static_cast<i32>((context.lanes & lane_bits[lane]) != 0);
        offsets[lane] = (offsets[lane] - origin) & running;
        signs |= ((range.end - bytes - offsets[lane]) | (offsets[lane] - range.begin)) & running;
        lows |= offsets[lane];
    }
    return (signs | lows) >> 63 == 0 && (lows & (bytes - 1)) == 0;
}

/// What Warp::stack_set has for a number that is set.
template <class T>
constexpr T all_bytes_set = static_cast<T>(0x0101010101010101);

template <class T>
void load_lanes(const Op& op, Context& context, const Row<u64>& offsets) {
    Row<T> row{};
    T set_in_all = all_bytes_set<T>;
    for (const u32 lane : EachLane(context.lanes)) {
        T set = 0;
        std::memcpy(&row[lane], &context.warp.stack[lane][offsets[lane]], sizeof(T));
        std::memcpy(&set, &context.warp.stack_set[lane][offsets[lane]], sizeof(T));
        set_in_all &= set;
    }
    context.put<T>(op.to[0], row.data());
    if (set_in_all != all_bytes_set<T>) context.machine.report_unset(context.warp);
}

template <class T>
void store_lanes(const Op& op, Context& context, const Row<u64>& offsets) {
    const auto* const row = reinterpret_cast<const std::byte*>(context.words(op.from[0]));
    for (const u32 lane : EachLane(context.lanes)) {
        std::memcpy(&context.warp.stack[lane][offsets[lane]], row + lane * sizeof(T), sizeof(T));
        std::memcpy(&context.warp.stack_set[lane][offsets[lane]], &all_bytes_set<T>, sizeof(T));
    }
}

bool fills(Type type, Ref ref) {
    return type.bytes >= 4 && ref.width == (type.bytes == 4 ? Width::Narrow : Width::Wide);
}

u64 generic_address(const Op& op, const Context& context, u32 lane) {
    const u64 address = context.get(op.address, lane) + op.offset;
    return op.space == ptx::Space::Shared ? shared_to_generic(address) : address;
}

/// Which of Code::shared, or a number past them all.
u64 shared_array_at(u64 address) { return std::min(window_of(address) - shared_windows, most_shared_arrays); }

bool in_tile_memory(const Op& op, const Context& context) {
    const auto& tile_memory = context.machine.code().tile_memory;
    return tile_memory.any() && tile_memory[shared_array_at(generic_address(op, context, first_lane(context.lanes)))];
}

Op as_atomic(Op op) {
    op.variant = static_cast<u8>(Strength::Atomic);
    return op;
}

/// A GPU clears the barriers of tiles itself, so the checks are told that this one is set.
void announce_barrier(const Op& op, Context& context) {
    const u32 lane = first_lane(context.lanes);
    const u64 address = generic_address(op, context, lane);
    const Row<u32> zeros{};
    WarpAccess access = {.array = context.machine.array_at(address),
                         .operation = Operation::Write,
                         .bytes = sizeof(u32),
                         .line = context.line(op),
                         .done = 1U << lane,
                         .values = std::as_bytes(std::span(zeros)).data(),
                         .before = std::as_bytes(std::span(zeros)).data(),
                         .strength = Strength::Atomic};
    access.offsets.fill(offset_in_window(address));
    const u64 size = context.machine.arrays()[access.array].bytes, offset = access.offsets[0];
    if (offset >= size || offset + access.bytes > size) return;
    for (Listener* listener : context.machine.listeners) listener->accessed(context.warp.place, access);
}

}  // namespace

void load_anywhere(const Op& op, Context& context) {
    if (Row<u64> offsets; fills(op.type, op.to[0]) && find_stack_offsets(op, context, offsets))
        return (op.type.bytes == 4 ? load_lanes<u32> : load_lanes<u64>)(op, context, offsets);
    if (!in_tile_memory(op, context)) return run_load(op, context);
    if (op.variant != 0) announce_barrier(op, context);
    run_load(as_atomic(op), context);
}

void store_anywhere(const Op& op, Context& context) {
    if (Row<u64> offsets; fills(op.type, op.from[0]) && find_stack_offsets(op, context, offsets))
        return (op.type.bytes == 4 ? store_lanes<u32> : store_lanes<u64>)(op, context, offsets);
    if (!in_tile_memory(op, context)) return run_store(op, context);
    run_store(as_atomic(op), context);
}

void atomic_anywhere(const Op& op, Context& context) {
    if (in_tile_memory(op, context)) announce_barrier(op, context);
    // Only in global memory does an f32 atomic flush subnormals.
    u32 shared = 0;
    for (const u32 lane : EachLane(op.ftz ? context.lanes : 0))
        shared |= shared_array_at(generic_address(op, context, lane)) < most_shared_arrays ? 1U << lane : 0;
    context.lanes &= ~shared;
    if (context.lanes != 0) run_atomic(op, context);
    if (shared == 0) return;
    Op exact = op;
    exact.ftz = false;
    context.lanes = shared;
    run_atomic(exact, context);
}

}  // namespace gridlens::sim
