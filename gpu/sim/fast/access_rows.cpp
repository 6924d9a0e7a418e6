// The usual load or store, a whole warp at a time: one number for each lane, aligned, and all inside one array in
// global, constant or shared memory. Any other is left to ops/access.cpp, which must do the same with these.
#include "gpu/check/recorder.h"
#include "gpu/sim/executor.h"
#include "gpu/sim/fast/vectors.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

using check::half_lanes;

constexpr u32 quarters = warp_size / 4;

[[gnu::always_inline]] inline u64 any_bits(const FourWide& four) { return four[0] | four[1] | four[2] | four[3]; }

/// Works out an op's `scaled`.
class ScaledRow {
public:
    [[gnu::always_inline]] ScaledRow(const Scaled& scaled, const OpContext& context)
        : base_(context.words(scaled.base)),
          index_(context.words(scaled.index)),
          kept_bits_(scaled.is_signed ? ~u64{0} : 0xffffffff),
          shift_(scaled.shift) {}

    [[gnu::always_inline]] u64 operator[](u32 lane) const {
        return lane_of<u64>(base_, lane) + ((static_cast<u64>(i64{lane_of<i32>(index_, lane)}) & kept_bits_) << shift_);
    }

    /// `to` may be the base.
    [[gnu::always_inline]] void write(void* to, u64 bias) const {
#pragma GCC unroll 8
        for (u32 at = 0; at < quarters; ++at) {
            const FourNarrow narrow = reinterpret_cast<const FourNarrow*>(index_)[at];
#ifdef __wasm__
            const auto wide = __builtin_convertvector(narrow, FourSigned);
#else
            const FourSigned wide = {narrow[0], narrow[1], narrow[2], narrow[3]};
#endif
            static_cast<FourWide*>(to)[at] = ((__builtin_convertvector(wide, FourWide) & kept_bits_) << shift_) +
                                             reinterpret_cast<const FourWide*>(base_)[at] + bias;
        }
    }

private:
    const u32 *base_, *index_;
    u64 kept_bits_, shift_;
};

[[gnu::always_inline]] inline void put_scaled(const Op& op, OpContext& context, Ref to) {
    Row<u64> spare;
    const bool all = context.lanes == context.warp.live;
    ScaledRow(op.scaled, context).write(all ? static_cast<void*>(&context.frame->words[to.word]) : spare.data(), 0);
    if (!all) context.blend(to, spare.data());
}

[[gnu::always_inline]] inline void add_scaled(const Op& op, OpContext& context) { put_scaled(op, context, op.to[0]); }

[[gnu::noinline]] void access_plainly(const Op& op, OpContext& context, Handler plain) {
    if (op.scaled.base != op.address) put_scaled(op, context, op.address);
    plain(op, context);
}

/// Whether the lanes of each half are `stride` apart.
[[gnu::always_inline]] inline bool has_even_halves(const WarpAccess& access, u64 stride) {
    const auto offset = [&access](u32 lane) { return static_cast<u64>(access.offsets[lane]); };
    if (offset(half_lanes - 1) - offset(0) != stride * (half_lanes - 1)) return false;
    FourWide gaps = {};
#pragma GCC unroll 8
    for (u32 at = 0; at < quarters; ++at) {
        const u64 lane = at * 4 % half_lanes;
        const FourWide steps = {lane * stride, (lane + 1) * stride, (lane + 2) * stride, (lane + 3) * stride};
        gaps |= (reinterpret_cast<const FourWide*>(access.offsets.data())[at] - steps) ^
                offset(at * 4 / half_lanes * half_lanes);
    }
    return any_bits(gaps) == 0;
}

/// Fills in all of `access` but its operation, its data and `adjacent`. False if it is not of the usual kind.
[[gnu::always_inline]] inline bool describe_row(const Op& op, const OpContext& context, u32 bytes, WarpAccess& access) {
    const ScaledRow addresses(op.scaled, context);
    const u32 lanes = context.lanes;
    const u64 address = addresses[first_lane(lanes)] + op.offset;
    const ArrayRange target = context.executor.arrays().range_at(address);
    if (target.bytes < bytes) return false;
    addresses.write(access.offsets.data(), op.offset - target.origin);
    for (const u32 lane : EachLane(~lanes)) access.offsets[lane] = static_cast<i64>(address - target.origin);

    // The top bit of either is set if an offset is outside; the low bits of `lows` if one is misaligned.
    FourWide signs = {}, lows = {};
#pragma GCC unroll 8
    for (u32 at = 0; at < quarters; ++at) {
        const FourWide offsets = reinterpret_cast<const FourWide*>(access.offsets.data())[at];
        signs |= target.bytes - bytes - offsets;
        lows |= offsets;
    }
    if (any_bits(signs >> 63 | (lows & (u64{1} << 63 | (bytes - 1)))) != 0) return false;
    access.array = target.array;
    access.bytes = bytes;
    access.line = context.line(op);
    access.done = access.running = lanes;
    access.instruction = op.source;
    return true;
}

template <class T>
[[gnu::always_inline]] inline void copy_half(void* to, const void* from) {
    static_assert(sizeof(T) >= 4);
#pragma GCC unroll 4
    for (u32 at = 0; at < sizeof(T) / 2; ++at)
        static_cast<EightNarrow*>(to)[at] = static_cast<const EightNarrow*>(from)[at];
}

/// Later warps mostly go on to the next page. Filling it would otherwise wait for memory, line after line.
[[gnu::always_inline]] inline void fetch_ahead(const std::byte* start, u64 low, u64 high) {
    const u64 ahead = std::bit_cast<std::uintptr_t>(start) + Segment::group_bytes;
    __builtin_prefetch(std::bit_cast<const void*>(static_cast<std::uintptr_t>(ahead + low)), 0, 2);
    __builtin_prefetch(std::bit_cast<const void*>(static_cast<std::uintptr_t>(ahead + high)), 0, 2);
}

/// Does the whole access, if the recorder takes it as CoalescedAccess. Both halves lie inside one of the job's buffers.
template <class T, bool writes>
[[gnu::always_inline]] inline bool access_coalesced(const Op& op, OpContext& context, u32 array, u64 low, u64 high) {
    constexpr u64 half_bytes = sizeof(T) * half_lanes;
    Executor& executor = context.executor;
    if (!executor.only_recorder->record_coalesced(context.warp.place,
                                                  {{low, high}, array, sizeof(T), context.line(op), writes}))
        return false;
    Segment& segment = executor.segment(array);
    const auto use_both = [&]() __attribute__((always_inline)) {
        if (high == low + half_bytes) return segment.use_little(low, 2 * half_bytes);
        segment.use_little(low, half_bytes);
        return segment.use_little(high, half_bytes);
    };
    if constexpr (writes) {
        const auto* const row = reinterpret_cast<const std::byte*>(context.words(op.from[0]));
        std::byte* const start = use_both();
        copy_half<T>(start + low, row);
        copy_half<T>(start + high, row + half_bytes);
        fetch_ahead(start, low, high);
        segment.note_written();
        context.warp.note_store();
    } else {
        auto* const row = reinterpret_cast<std::byte*>(&context.frame->words[op.to[0].word]);
        const std::byte* start = segment.unchanged();
        if (start == nullptr) start = use_both();
        copy_half<T>(row, start + low);
        copy_half<T>(row + half_bytes, start + high);
        fetch_ahead(start, low, high);
    }
    return true;
}

/// Tries `pointer[index]` as a coalesced access. The pointer is the same all through the launch, so only the indices
/// need a test.
template <class T, bool writes>
[[gnu::always_inline]] inline bool access_indexed_coalesced(const Op& op, OpContext& context) {
    if (context.lanes != ~0U || context.executor.only_recorder == nullptr) return false;
    const u32* const indices = context.words(op.scaled.index);
    const auto* const rows = reinterpret_cast<const EightNarrow*>(indices);
    const EightNarrow first_steps = {0, 1, 2, 3, 4, 5, 6, 7}, next_steps = first_steps + 8;
    const u32 low_index = indices[0], high_index = indices[half_lanes];
    // Below 2^30, an index neither wraps round nor depends on having a sign.
    const EightNarrow gaps = ((rows[0] - first_steps) ^ low_index) | ((rows[1] - next_steps) ^ low_index) |
                             ((rows[2] - first_steps) ^ high_index) | ((rows[3] - next_steps) ^ high_index);
    if ((any_bits(reinterpret_cast<const FourWide&>(gaps)) | (low_index | high_index) >> 30) != 0) return false;
    const u64 base = lane_of<u64>(context.words(op.scaled.base), 0) + op.offset;
    const ArrayRange target = context.executor.arrays().range_at(base + u64{low_index} * sizeof(T));
    const u64 low = base - target.origin + u64{low_index} * sizeof(T);
    const u64 high = base - target.origin + u64{high_index} * sizeof(T), furthest = std::max(low, high);
    return furthest < target.bytes && furthest + sizeof(T) * half_lanes <= target.bytes && low % sizeof(T) == 0 &&
           access_coalesced<T, writes>(op, context, target.array, low, high);
}

/// Sets `adjacent`. True if it could do the whole access as CoalescedAccess.
template <class T, bool writes>
[[gnu::always_inline]] inline bool try_coalesced(const Op& op, OpContext& context, WarpAccess& access) {
    if (context.lanes != ~0U || !has_even_halves(access, sizeof(T))) return false;
    const i64 low = access.offsets[0], high = access.offsets[half_lanes];
    access.adjacent = high - low == sizeof(T) * half_lanes;
    if constexpr (sizeof(T) >= 4) {
        return context.executor.only_recorder != nullptr && access.array < context.executor.arrays().first_shared() &&
               access_coalesced<T, writes>(op, context, access.array, low, high);
    }
    return false;
}

/// The array's first byte, with all that the access needs in place.
std::byte* load_pages(Segment& segment, const WarpAccess& access) {
    std::byte* const start = segment.use_little(access.offsets[0], access.bytes);
    for (u32 lane = 1; lane < warp_size; ++lane) {
        if (static_cast<u64>(access.offsets[lane] ^ access.offsets[lane - 1]) >= Segment::page_bytes)
            segment.use_little(access.offsets[lane], access.bytes);
    }
    return start;
}

template <class T>
[[gnu::always_inline]] inline void load_row(const Op& op, OpContext& context) {
    WarpAccess access;
    if (!describe_row(op, context, sizeof(T), access)) return access_plainly(op, context, load_anywhere);
    if (try_coalesced<T, false>(op, context, access)) return;
    Executor& executor = context.executor;
    const std::byte* start = nullptr;
    if (access.array >= executor.arrays().first_shared()) {
        start = context.block.shared[access.array - executor.arrays().first_shared()].data();
    } else if (start = executor.segment(access.array).unchanged(); start == nullptr) {
        start = load_pages(executor.segment(access.array), access);
    }
    Row<T> values;
#pragma GCC unroll 32
    for (u32 lane = 0; lane < warp_size; ++lane) std::memcpy(&values[lane], start + access.offsets[lane], sizeof(T));
    access.values = access.before = std::as_bytes(std::span(values)).data();
    for (Listener* listener : executor.listeners) listener->accessed(context.warp.place, access);
    if constexpr (sizeof(T) == 1) {
        const u32 sign = op.type.is_signed() ? 0x80 : 0;
        put_each<u32>(context, op.to[0], [&values, sign](u32 lane) { return (values[lane] ^ sign) - sign; });
    } else {
        context.put<T>(op.to[0], values.data());
    }
}

template <class T>
[[gnu::always_inline]] inline void store_row(const Op& op, OpContext& context) {
    Executor& executor = context.executor;
    WarpAccess access;
    if (!describe_row(op, context, sizeof(T), access) || executor.arrays()[access.array].space == MemorySpace::Constant)
        return access_plainly(op, context, store_anywhere);
    if (try_coalesced<T, true>(op, context, access)) return;
    const bool shared = access.array >= executor.arrays().first_shared();
    std::byte* const start = shared ? context.block.shared[access.array - executor.arrays().first_shared()].data()
                                    : load_pages(executor.segment(access.array), access);
    if (!shared) executor.segment(access.array).note_written();
    const u32* const row = context.words(op.from[0]);
    Row<T> before, narrowed;
    const auto* values = reinterpret_cast<const std::byte*>(row);
    if constexpr (sizeof(T) == 1) {
        for (u32 lane = 0; lane < warp_size; ++lane) narrowed[lane] = static_cast<T>(row[lane]);
        values = std::as_bytes(std::span(narrowed)).data();
    }
    if (access.adjacent) {
        copy_row<T>(before.data(), start + access.offsets[0]);
        copy_row<T>(start + access.offsets[0], values);
    }
    for (const u32 lane : EachLane(access.adjacent ? 0 : access.done)) {
        std::memcpy(&before[lane], start + access.offsets[lane], sizeof(T));
        std::memcpy(start + access.offsets[lane], values + lane * sizeof(T), sizeof(T));
    }
    access.operation = Operation::Write;
    access.values = values;
    access.before = std::as_bytes(std::span(before)).data();
    for (Listener* listener : executor.listeners) listener->accessed(context.warp.place, access);
    context.warp.note_store();
}

template <class T, bool writes, Handler otherwise>
[[gnu::always_inline]] inline void access_indexed(const Op& op, OpContext& context) {
    if (!access_indexed_coalesced<T, writes>(op, context)) otherwise(op, context);
}

/// A call of its own keeps the longer way's stack frame off the short one.
template <Handler body>
[[gnu::noinline]] void called(const Op& op, OpContext& context) {
    body(op, context);
}

template <class T, bool writes>
Versions row_access(const Op& op) {
    constexpr Handler body = writes ? store_row<T> : load_row<T>;
    if constexpr (sizeof(T) >= 4) {
        if (op.scaled.base.bank == Bank::Constants && u64{1} << op.scaled.shift == sizeof(T))
            return {access_indexed<T, writes, called<body>>, with_avx2<access_indexed<T, writes, with_avx2<body>>>};
    }
    return {called<body>, with_avx2<body>};
}

template <class T>
Versions row_access(const Op& op) {
    return op.run == store_anywhere ? row_access<T, true>(op) : row_access<T, false>(op);
}

}  // namespace

Handler scaled_add_handler(DecodeMode mode) { return versions_of<add_scaled>.at(mode); }

bool accesses_row(const Op& op) {
    const bool stores = op.run == store_anywhere;
    return (stores || op.run == load_anywhere) && op.count == 1 && op.variant == 0 && op.type.bytes != 2 &&
           op.space == ptx::Space::Global && op.address.width == Width::Wide && op.type.kind != Type::Kind::Predicate &&
           (stores ? op.from[0] : op.to[0]).width == width_of(op.type);
}

Handler row_access_handler(const Op& op, DecodeMode mode) {
    if (op.type.bytes == 1) return row_access<u8>(op).at(mode);
    return (op.type.bytes == 4 ? row_access<u32>(op) : row_access<u64>(op)).at(mode);
}

}  // namespace gridlens::sim
