// The usual load, store or atomic, a whole warp at a time: see check::RowAccess. Any other is left to ops/access.cpp,
// which must do the same with these.
#include "gpu/check/recorder.h"
#include "gpu/sim/deferred_atomics.h"
#include "gpu/sim/executor.h"
#include "gpu/sim/fast/atomic_functions.h"
#include "gpu/sim/fast/passes.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

using check::half_lanes;
using check::RowAccess;
using check::Spacing;

/// Places stay below this, so that a negative index and a sum that wraps round both show in the top bit.
constexpr u64 most_places = u64{1} << 31;

/// The words of the constant row that says where an access's fixed pointer leads.
enum TargetWord : u8 { TargetArray, TargetPlace, TargetPlaces };

/// Works out an op's simple `scaled`.
class ScaledRow {
public:
    [[gnu::always_inline]] ScaledRow(const Scaled& scaled, const OpContext& context)
        : base_(context.words(scaled.base)),
          index_(context.words(scaled.index.row)),
          kept_bits_(scaled.index.is_signed ? ~u64{0} : 0xffffffff),
          shift_(std::countr_zero(scaled.index.stride)) {}

    [[gnu::always_inline]] u64 operator[](u32 lane) const {
        return lane_of<u64>(base_, lane) + ((static_cast<u64>(i64{lane_of<i32>(index_, lane)}) & kept_bits_) << shift_);
    }

private:
    const u32 *base_, *index_;
    u64 kept_bits_, shift_;
};

[[gnu::always_inline]] inline void add_scaled(const Op& op, OpContext& context) {
    put_each<u64>(context, op.to[0], [addresses = ScaledRow(op.scaled, context)](u32 lane) { return addresses[lane]; });
}

/// One lane's value of any `scaled`.
u64 scaled_value(const Scaled& scaled, const OpContext& context, u32 lane) {
    const auto part = [&](const ScaledIndex& index) {
        return extended({index.is_signed ? Type::Kind::Signed : Type::Kind::Unsigned}, context.get(index.row, lane)) *
               index.stride;
    };
    return context.get(scaled.base, lane) + part(scaled.index) + part(scaled.outer);
}

[[gnu::noinline]] void access_plainly(const Op& op, OpContext& context, Handler plain) {
    for (const u32 lane : EachLane(op.scaled.base != op.address ? context.lanes : 0))
        context.set(op.address, lane, scaled_value(op.scaled, context, lane));
    plain(op, context);
}

/// An op of the prologue. It leaves no places unless the pointer is inside an array, and aligned.
void find_target(const Op& op, OpContext& context) {
    const u64 address = context.get(op.from[0], 0) + op.offset, bytes = op.type.bytes;
    const ArrayRange target = context.executor.arrays().range_at(address);
    const u64 offset = address - target.origin;
    if (offset >= target.bytes || offset % bytes != 0 || target.bytes / bytes >= most_places) return;
    u32* const words = context.registers() + op.to[0].word;
    words[TargetArray] = target.array;
    words[TargetPlace] = static_cast<u32>(offset / bytes);
    words[TargetPlaces] = static_cast<u32>(target.bytes / bytes);
}

[[gnu::always_inline]] inline u32 any_bits(const EightNarrow& eight) {
    const FourWide& four = reinterpret_cast<const FourWide&>(eight);
    const u64 bits = four[0] | four[1] | four[2] | four[3];
    return static_cast<u32>(bits | bits >> 32);
}

/// Sets the places to `first + indices`, and finds their spacing. False if a running lane's place is not below `count`.
template <bool all_run>
[[gnu::always_inline]] inline bool lay_out(const u32* indices, u32 first, u32 count, RowAccess& row) {
    const auto* const from = reinterpret_cast<const EightNarrow*>(indices);
    auto* const to = reinterpret_cast<EightNarrow*>(row.places.data());
    const u32 lanes = all_run ? ~0U : row.lanes, lowest = first_lane(lanes), highest = std::bit_width(lanes) - 1;
    Row<u32> masks;
    for (u32 lane = 0; lane < warp_size; ++lane) masks[lane] = check::lane_mask(lanes, lane);
    const auto* const runs = reinterpret_cast<const EightNarrow*>(masks.data());

    const u32 step = all_run ? indices[1] - indices[0] : 1;
    const u32 low = indices[lowest] - lowest % half_lanes, high = indices[highest] - highest % half_lanes * step;
    if (step <= 1 && u64{std::max(low, high)} + first + u64{step} * (half_lanes - 1) < count) {
        const EightNarrow steps = EightNarrow{0, 1, 2, 3, 4, 5, 6, 7} & (0U - step);
        EightNarrow gaps = {};
#pragma GCC unroll 4
        for (u32 at = 0; at < 4; ++at) {
            const EightNarrow even = steps + ((at < 2 ? low : high) + at % 2 * 8 * step);
            gaps |= all_run ? from[at] ^ even : (from[at] ^ even) & runs[at];
            to[at] = even + first;
        }
        row.spacing = static_cast<Spacing>(step);
        if (any_bits(gaps) == 0) return true;
    }
    const u32 idle = indices[lowest];
    EightNarrow signs = {};
#pragma GCC unroll 4
    for (u32 at = 0; at < 4; ++at) {
        const EightNarrow index = all_run ? from[at] : ((from[at] ^ idle) & runs[at]) ^ idle, place = index + first;
        signs |= index | place | (count - 1 - place);
        to[at] = place;
    }
    row.spacing = Spacing::Scattered;
    return any_bits(signs) < most_places;
}

/// For any address: finds the array of the first lane, and each lane's place in it, or ~0 for a lane that has none.
/// Returns how many places the array has; 0 if the access is not for this file.
GRIDLENS_VECTOR_CLONES u32 find_places(const Op& op, const OpContext& context, u32* __restrict places, u32& array) {
    const ScaledRow addresses(op.scaled, context);
    const u64 address = addresses[first_lane(context.lanes)] + op.offset;
    if (window_of(address) == local_window || !op.scaled.is_simple()) return 0;
    const ArrayRange target = context.executor.arrays().range_at(address);
    const u64 bias = op.offset - target.origin;
    const u32 shift = std::countr_zero(op.type.bytes), spare_bits = op.type.bytes - 1U;
    if (target.bytes >> shift >= most_places) return 0;
    for (u32 lane = 0; lane < warp_size; ++lane) {
        const u64 offset = addresses[lane] + bias;
        const auto low = static_cast<u32>(offset), high = static_cast<u32>(offset >> 32);
        places[lane] =
            low >> shift | high << 1 << (31 - shift) | all_if<u32>((high >> shift | (low & spare_bits)) != 0);
    }
    array = target.array;
    return static_cast<u32>(target.bytes >> shift);
}

/// For a fixed pointer and any indices: how many places further on each lane is, or ~0 if that may be out of reach.
GRIDLENS_VECTOR_CLONES void combine_indices(const Op& op, const OpContext& context, u32* __restrict steps) {
    const ScaledIndex &inner = op.scaled.index, &outer = op.scaled.outer ? op.scaled.outer : inner;
    const u32 *const inner_row = context.words(inner.row), *const outer_row = context.words(outer.row);
    const int shift = std::countr_zero(op.type.bytes);
    const u32 inner_step = inner.stride >> shift, outer_step = op.scaled.outer ? outer.stride >> shift : 0;
    // Without these bits, each product is below 2^31.
    const u32 inner_excess = ~0U << (31 - std::bit_width(inner_step)),
              outer_excess = ~0U << (31 - std::bit_width(outer_step));
    for (u32 lane = 0; lane < warp_size; ++lane) {
        const u32 excess = (inner_row[lane] & inner_excess) | (outer_row[lane] & outer_excess);
        steps[lane] = (inner_row[lane] * inner_step + outer_row[lane] * outer_step) | all_if<u32>(excess != 0);
    }
}

/// Fills in all of `row` but its data. False if the access is not of the usual kind.
[[gnu::always_inline]] inline bool describe_row(const Op& op, const OpContext& context, Operation operation,
                                                RowAccess& row) {
    row.lanes = context.lanes;
    row.bytes = op.type.bytes;
    row.line = context.line(op);
    row.operation = operation;
    row.instruction = op.source;
    Row<u32> places;
    const u32 *indices = places.data(), *const target = context.words(op.from[3]);
    u32 first = 0, count = op.from[3] ? target[TargetPlaces] : 0;
    if (count != 0) {
        row.array = target[TargetArray];
        first = target[TargetPlace];
        if (op.scaled.outer || op.scaled.index.stride != row.bytes) {
            combine_indices(op, context, places.data());
        } else {
            indices = context.words(op.scaled.index.row);
        }
    } else if (count = find_places(op, context, places.data(), row.array); count == 0) {
        return false;
    }
    if (operation != Operation::Read && context.executor.arrays()[row.array].space == MemorySpace::Constant)
        return false;
    return row.lanes == ~0U ? lay_out<true>(indices, first, count, row) : lay_out<false>(indices, first, count, row);
}

std::byte* load_scattered_pages(Segment& segment, const RowAccess& row) {
    const u64 bytes = row.bytes;
    std::byte* const start = segment.use_little(row.places[0] * bytes, bytes);
    for (u32 lane = 1; lane < warp_size; ++lane) {
        if ((row.places[lane] ^ row.places[lane - 1]) * bytes >= Segment::page_bytes)
            segment.use_little(row.places[lane] * bytes, bytes);
    }
    return start;
}

/// The array's first byte, with all the row's places in memory.
template <class T>
[[gnu::always_inline]] inline std::byte* load_pages(Segment& segment, const RowAccess& row) {
    if (row.spacing == Spacing::Scattered) return load_scattered_pages(segment, row);
    const u64 bytes = row.spacing == Spacing::Same ? sizeof(T) : sizeof(T) * half_lanes;
    segment.use_little(u64{row.places[0]} * sizeof(T), bytes);
    return segment.use_little(u64{row.places[half_lanes]} * sizeof(T), bytes);
}

/// Later warps mostly go on along the array. They would otherwise wait for memory, line after line.
template <class T>
[[gnu::always_inline]] inline void fetch_ahead(const std::byte* start, const RowAccess& row) {
    const u64 low = row.places[0], high = row.places[half_lanes];
    // In a matrix, the next block of threads comes to the places right after these.
    const u64 ahead =
        std::bit_cast<std::uintptr_t>(start) + (high == low + half_lanes ? 4096 : 2 * sizeof(T) * half_lanes);
    __builtin_prefetch(std::bit_cast<const void*>(static_cast<std::uintptr_t>(ahead + low * sizeof(T))), 0, 2);
    __builtin_prefetch(std::bit_cast<const void*>(static_cast<std::uintptr_t>(ahead + high * sizeof(T))), 0, 2);
}

template <class T>
[[gnu::always_inline]] inline const std::byte* memory_to_read(OpContext& context, const RowAccess& row) {
    const u32 first_shared = context.executor.arrays().first_shared();
    if (row.array >= first_shared) return context.block.shared[row.array - first_shared].data();
    Segment& segment = context.executor.segment(row.array);
    const std::byte* start = segment.unchanged();
    if (start == nullptr) start = load_pages<T>(segment, row);
    fetch_ahead<T>(start, row);
    return start;
}

template <class T>
[[gnu::always_inline]] inline std::byte* memory_to_write(OpContext& context, const RowAccess& row) {
    const u32 first_shared = context.executor.arrays().first_shared();
    if (row.array >= first_shared) return context.block.shared[row.array - first_shared].data();
    Segment& segment = context.executor.segment(row.array);
    std::byte* const start = load_pages<T>(segment, row);
    segment.note_written();
    fetch_ahead<T>(start, row);
    return start;
}

template <class T>
[[gnu::always_inline]] inline void copy_half(void* to, const void* from) {
    if constexpr (sizeof(T) == 1) std::memcpy(to, from, half_lanes);
#pragma GCC unroll 4
    for (u32 at = 0; at < sizeof(T) / 2; ++at)
        static_cast<EightNarrow*>(to)[at] = static_cast<const EightNarrow*>(from)[at];
}

[[gnu::noinline]] void tell_listeners(const OpContext& context, const RowAccess& row) {
    if (context.executor.listeners.empty()) return;
    const WarpAccess access = widened(row);
    for (Listener* listener : context.executor.listeners) listener->accessed(context.warp.place, access);
}

[[gnu::always_inline]] inline void announce(const OpContext& context, const RowAccess& row) {
    check::Recorder* const recorder = context.executor.only_recorder;
    recorder != nullptr ? recorder->record_row(context.warp.place, row) : tell_listeners(context, row);
}

template <class T>
[[gnu::always_inline]] inline void read_places(const std::byte* start, const RowAccess& row, std::byte* to) {
    if (row.spacing == Spacing::Scattered) {
#pragma GCC unroll 32
        for (u32 lane = 0; lane < warp_size; ++lane)
            std::memcpy(to + lane * sizeof(T), start + row.places[lane] * sizeof(T), sizeof(T));
        return;
    }
#pragma GCC unroll 2
    for (u32 first = 0; first < warp_size; first += half_lanes) {
        const std::byte* const from = start + row.places[first] * sizeof(T);
        if (row.spacing == Spacing::Adjacent) {
            copy_half<T>(to + first * sizeof(T), from);
            continue;
        }
        T value;
        std::memcpy(&value, from, sizeof(T));
        for (u32 lane = 0; lane < half_lanes; ++lane) std::memcpy(to + (first + lane) * sizeof(T), &value, sizeof(T));
    }
}

template <class T>
[[gnu::always_inline]] inline void load_row(const Op& op, OpContext& context) {
    RowAccess row;
    if (!describe_row(op, context, Operation::Read, row)) return access_plainly(op, context, load_anywhere);
    Row<T> spare;
    const bool direct = sizeof(T) >= 4 && context.may_write_all(op.to[0]);
    auto* const values =
        reinterpret_cast<std::byte*>(direct ? static_cast<void*>(context.registers() + op.to[0].word) : &spare);
    read_places<T>(memory_to_read<T>(context, row), row, values);
    row.values = row.before = values;
    announce(context, row);
    if constexpr (sizeof(T) < 4) {
        const u32 sign = op.type.is_signed() ? 1U << (8 * sizeof(T) - 1) : 0;
        put_each<u32>(context, op.to[0], [&spare, sign](u32 lane) { return (spare[lane] ^ sign) - sign; });
    } else if (!direct) {
        context.blend(op.to[0], values);
    }
}

template <class T>
[[gnu::always_inline]] inline void store_row(const Op& op, OpContext& context) {
    RowAccess row;
    if (!describe_row(op, context, Operation::Write, row)) return access_plainly(op, context, store_anywhere);
    std::byte* const start = memory_to_write<T>(context, row);
    const u32* const source = context.words(op.from[0]);
    Row<T> before, narrowed;
    for (u32 lane = 0; sizeof(T) < 4 && lane < warp_size; ++lane) narrowed[lane] = static_cast<T>(source[lane]);
    row.values = static_cast<const std::byte*>(sizeof(T) < 4 ? static_cast<const void*>(&narrowed) : source);
    row.before = std::as_bytes(std::span(before)).data();
#pragma GCC unroll 2
    for (u32 first = 0; first < warp_size; first += half_lanes) {
        const bool whole = row.spacing == Spacing::Adjacent && row.half_from(first) == check::whole_half;
        if (whole) copy_half<T>(&before[first], start + row.places[first] * sizeof(T));
        if (whole) copy_half<T>(start + row.places[first] * sizeof(T), row.values + first * sizeof(T));
        for (const u32 lane : EachLane(whole ? 0 : row.half_from(first) << first)) {
            std::memcpy(&before[lane], start + row.places[lane] * sizeof(T), sizeof(T));
            std::memcpy(start + row.places[lane] * sizeof(T), row.values + lane * sizeof(T), sizeof(T));
        }
    }
    announce(context, row);
    context.warp.note_store();
}

/// Gives each running lane's place `next(old value, lane)`, in the order of the lanes. True if that changed a value.
template <class T, class Next>
[[gnu::always_inline]] inline bool update_places(std::byte* start, const RowAccess& row, T* before, T* after,
                                                 const Next& next) {
    T changes = 0;
    for (const u32 lane : EachLane(row.lanes)) {
        std::byte* const place = start + row.places[lane] * sizeof(T);
        T old;
        std::memcpy(&old, place, sizeof(T));
        const T fresh = next(old, lane);
        std::memcpy(place, &fresh, sizeof(T));
        before[lane] = old;
        after[lane] = fresh;
        changes |= old ^ fresh;
    }
    return changes != 0;
}

/// Does a warp's atomic on the array at `start`. The operands are rows of T. True if that changed a value.
template <class T>
bool apply_atomics(const Op& op, bool flushes, std::byte* start, const RowAccess& row,
                   std::array<const u32*, 2> operands, T* before, T* after) {
    return with_atomic_function<T>(op, flushes, [&](const auto& next) {
        return update_places(start, row, before, after, [&, operands](T old, u32 lane) {
            return next(old, lane_of<T>(operands[0], lane), op.from[1] ? lane_of<T>(operands[1], lane) : 0);
        });
    });
}

template <class T>
[[gnu::always_inline]] inline void update_row(const Op& op, OpContext& context) {
    RowAccess row;
    if (!describe_row(op, context, Operation::Atomic, row)) return access_plainly(op, context, atomic_anywhere);
    if (AtomicLog* const log = context.executor.atomic_log; log != nullptr && log->takes(op, row.line, row.array)) {
        log->add(op, row.array, row.lanes, row.places.data(), context.words(op.from[0]));
        row.before = row.values = reinterpret_cast<const std::byte*>(context.words(op.from[0]));
        return announce(context, row);
    }
    const ArrayTable& arrays = context.executor.arrays();
    Row<T> before, after;
    // Only in global memory does an f32 atomic flush subnormals.
    const bool changed =
        apply_atomics(op, op.ftz && row.array < arrays.first_shared(), memory_to_write<T>(context, row), row,
                      {context.words(op.from[0]), context.words(op.from[1])}, before.data(), after.data());
    row.before = std::as_bytes(std::span(before)).data();
    row.values = std::as_bytes(std::span(after)).data();
    announce(context, row);
    if (changed) context.warp.spin.repeats = 0;
    if (!changed)
        context.warp.spin.note_poll(
            arrays.in_window(scaled_value(op.scaled, context, first_lane(row.lanes)) + op.offset));
    if (op.to[0]) context.put<T>(op.to[0], before.data());
}

bool steps_from_fixed_pointer(const Scaled& scaled, Type type) {
    return scaled.base.bank == Bank::Constants && scaled.index.stride % type.bytes == 0 &&
           (!scaled.outer || scaled.outer.stride % type.bytes == 0);
}

template <class T>
Versions row_handlers(const Op& op) {
    if constexpr (sizeof(T) >= 4) {
        if (op.run == atomic_anywhere) return versions_of<update_row<T>>;
    }
    return op.run == store_anywhere ? versions_of<store_row<T>> : versions_of<load_row<T>>;
}

}  // namespace

Handler scaled_add_handler(DecodeMode mode) { return versions_of<add_scaled>.at(mode); }

bool can_access(const Scaled& scaled, Type type) {
    return scaled.base && (scaled.is_simple() || steps_from_fixed_pointer(scaled, type));
}

bool accesses_row(const DecodedKernel& code, const Op& op) {
    const auto fits = [&op](Ref ref) { return !ref || ref.width == width_of(op.type); };
    const bool is_plain = (op.run == store_anywhere || (op.run == load_anywhere && op.to[0])) && op.variant == 0;
    const bool is_atomic = op.run == atomic_anywhere && op.type.bytes >= 4 && !op.type.pair;
    return (is_plain || is_atomic) && op.count == 1 && op.space == ptx::Space::Global &&
           op.address.width == Width::Wide && op.type.kind != Type::Kind::Predicate && fits(op.to[0]) &&
           fits(op.from[0]) && fits(op.from[1]) && code.tile_memory.none();
}

RowAccesses::RowAccesses(DecodedKernel& code, DecodeMode mode)
    : code_(code), mode_(mode), zeros_(add_constant_row(code, Width::Narrow)) {}

void RowAccesses::prepare(Op& op, Ref spare) {
    const auto shift = static_cast<u8>(std::countr_zero(op.type.bytes));
    if (op.scaled.index) {
        op.address = spare;
    } else {
        op.scaled = {op.address, {zeros_, op.type.bytes}};
    }
    if (steps_from_fixed_pointer(op.scaled, op.type)) {
        const auto [target, fresh] = targets_.try_emplace({op.scaled.base.word, op.offset, shift});
        if (fresh) {
            target->second = add_constant_row(code_, Width::Narrow);
            code_.prologue.push_back({.run = find_target,
                                      .to = {target->second},
                                      .from = {op.scaled.base},
                                      .type = op.type,
                                      .offset = op.offset});
        }
        op.from[3] = target->second;
    }
    const std::array handlers = {row_handlers<u8>(op), row_handlers<u16>(op), row_handlers<u32>(op),
                                 row_handlers<u64>(op)};
    op.run = handlers[shift].at(mode_);
}

}  // namespace gridlens::sim
