// What a running launch tells its checks, a warp at a time. A set of lanes is a u32 with a bit for each.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <string>
#include <vector>

#include "gpu/record/record.h"

namespace gridlens {

/// Something that an address can be aimed at: a buffer, a variable, a thread's stack, or nothing at all.
struct Array {
    std::string name;
    MemorySpace space = MemorySpace::Global;
    std::optional<std::size_t> buffer;
    ValueType type;  ///< of one element; has 0 bytes where the type is not known
    u64 bytes = 0;
    std::vector<u64> extents;
    bool dynamic = false;  ///< shared memory whose size comes from the launch

    u64 elements() const { return type.bytes == 0 ? 0 : bytes / type.bytes; }
};

struct WarpPlace {
    u32 slot = 0;  ///< which of the blocks in flight
    u32 block = 0, warp = 0;
    u32 first_thread = 0;  ///< the launch rank of lane 0
    u32 lanes = 0;         ///< the lanes that are threads, and not padding
    u32 sm = 0;
};

/// What a load or a store promises. An access to an atomic variable, such as a cuda::atomic, races with no other
/// atomic.
enum class Strength : u8 { Plain, Volatile, Atomic };

/// The lanes of one instruction that aim at one array. Accesses within a thread's own stack are not reported.
struct WarpAccess {
    u32 array = 0;
    Operation operation = Operation::Read;
    u32 bytes = 0;  ///< for each lane
    u32 line = 0;
    u32 done = 0, outside = 0, misaligned = 0;  ///< lanes; the last two were blocked
    std::array<i64, warp_size> offsets;         ///< from the array's start
    const std::byte* values = nullptr;          ///< what was loaded or stored, lane after lane
    const std::byte* before = nullptr;          ///< what a store or an atomic replaced, lane after lane

    bool adjacent = false;  ///< all 32 lanes were done, each right after the one before
    Strength strength = Strength::Plain;
    u32 running = 0;  ///< all the lanes that ran the instruction, whichever array they aim at
    const ptx::Instruction* instruction = nullptr;  ///< null for an access that the kernel did not make itself

    bool atomic() const { return operation == Operation::Atomic || strength == Strength::Atomic; }
    u32 lanes() const { return done | outside | misaligned; }
};

/// The elements that one lane's access covers.
struct IndexRange {
    i64 first = 0, last = 0;
};

inline u32 element_bytes(const Array& array, const WarpAccess& access) {
    return array.type.bytes != 0 ? array.type.bytes : access.bytes;
}

inline IndexRange covered(i64 offset, u32 bytes, u32 element_bytes) {
    const i64 end = offset + bytes - 1;
    if ((element_bytes & (element_bytes - 1)) != 0)
        return {floor_div(offset, element_bytes), floor_div(end, element_bytes)};
    const int shift = std::countr_zero(element_bytes);
    return {offset >> shift, end >> shift};
}

/// Calls `each(index, begin, end)` for every element that `bytes` at `offset` cover, with the bytes covered in it.
template <class Each>
[[gnu::always_inline]] inline void for_each_covered(i64 offset, u32 bytes, u32 element_bytes, const Each& each) {
    const IndexRange range = covered(offset, bytes, element_bytes);
    for (i64 index = range.first; index <= range.last; ++index) {
        const i64 start = offset - index * element_bytes;
        each(index, static_cast<u32>(std::max<i64>(start, 0)),
             static_cast<u32>(std::min<i64>(start + bytes, element_bytes)));
    }
}

/// `fault`, with the array's name and size put in.
inline Fault with_array(const Array& array, Fault fault) {
    fault.space = array.space;
    fault.buffer = array.buffer;
    fault.array = array.name;
    fault.array_elements = array.elements();
    fault.evidence.element_bytes = array.type.bytes;
    fault.evidence.dynamic = array.dynamic;
    return fault;
}

constexpr u32 first_lane(u32 lanes) { return static_cast<u32>(std::countr_zero(lanes)); }
constexpr bool has_lane(u32 lanes, u32 lane) { return (lanes >> lane & 1) != 0; }

/// The lanes of a set, in rising order: `for (const u32 lane : EachLane(lanes))`.
class EachLane {
public:
    explicit constexpr EachLane(u32 lanes) : left_(lanes) {}
    constexpr EachLane begin() const { return *this; }
    static constexpr EachLane end() { return EachLane(0); }
    constexpr u32 operator*() const { return first_lane(left_); }
    constexpr void operator++() { left_ &= left_ - 1; }
    bool operator==(const EachLane&) const = default;

private:
    u32 left_;
};

/// Hears the events of a running launch. A `slot` is the place of a block among those in flight.
class Listener {
public:
    virtual ~Listener() = default;

    virtual void block_begins(u32 /*slot*/) {}
    virtual void warp_begins(const WarpPlace& /*warp*/) {}
    virtual void accessed(const WarpPlace& /*warp*/, const WarpAccess& /*access*/) {}
    virtual void printed(const WarpPlace& /*warp*/, u32 /*lane*/, const std::string& /*text*/) {}
    /// The block's threads have all reached a barrier, or exited.
    virtual void block_synced(u32 /*slot*/) {}
    /// Every block of a cooperative launch has reached the grid's barrier.
    virtual void grid_synced() {}
    virtual void lanes_synced(const WarpPlace& /*warp*/, u32 /*lanes*/) {}
    virtual void fenced(const WarpPlace& /*warp*/, u32 /*lanes*/) {}
    /// A fence that orders accesses only for the threads of the same block.
    virtual void fenced_block(const WarpPlace& /*warp*/, u32 /*lanes*/) {}
    /// A thread has got an unset value from a register, from its stack or from a shuffle.
    virtual void met_unset(const WarpPlace& /*warp*/) {}
    /// An assertion, a barrier that only part of a block reaches, or no progress.
    virtual void failed(const Fault& /*fault*/) {}
    /// Also sent when the launch is stopped. `lanes[i]` ran code on `lines[i]`.
    virtual void warp_ends(const WarpPlace& /*warp*/, std::span<const u32> /*lines*/, std::span<const u32> /*lanes*/) {}
};

}  // namespace gridlens
