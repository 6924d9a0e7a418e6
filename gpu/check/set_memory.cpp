#include "gpu/check/set_memory.h"

namespace gridlens::check {
namespace {

bool covers_access(const SetBytes& set, const WarpAccess& access) {
    if (access.adjacent) return set.has_all(access.offsets[0], u64{access.bytes} * warp_size);
    if (access.done == ~0U) return set.has_each(access.offsets, access.bytes);
    bool all = true;
    for (const u32 lane : EachLane(access.done)) all &= set.has_all(access.offsets[lane], access.bytes);
    return all;
}

}  // namespace

SetsByArray sets_of(std::span<const BufferUse> buffers) {
    SetsByArray sets;
    sets.reserve(buffers.size());
    for (const BufferUse& buffer : buffers) sets.push_back(buffer.set);
    return sets;
}

SetMemory::SetMemory(std::span<const Array> arrays, SetsByArray first)
    : arrays_(arrays), first_(std::move(first)), states_(arrays.size()) {
    first_.resize(arrays.size());
}

SetMemory::State& SetMemory::state_of(u32 array) {
    if (states_[array]) return *states_[array];
    used_.push_back(array);
    State& state = *(states_[array] = std::make_unique<State>());
    if (first_[array] && !first_[array]->full()) state.global.emplace(first_[array]);
    state.is_shared = arrays_[array].space == MemorySpace::Shared;
    const ValueType& type = arrays_[array].type;
    u32 end = 0;
    for (const Scalar& scalar : type.scalars) {
        if (scalar.offset > end) state.padding.push_back({end, scalar.offset});
        end = scalar.offset + scalar.bytes;
    }
    if (end < type.bytes) state.padding.push_back({end, type.bytes});
    return state;
}

void SetMemory::add_blocks(u32 slot, u32 array) {
    std::vector<SetBytes>& sets = states_[array]->shared;
    while (slot >= sets.size()) sets.emplace_back(std::make_shared<ByteSet>(arrays_[array].bytes, false));
}

[[gnu::always_inline]] inline bool SetMemory::settles(SetBytes& set, const RowAccess& row) {
    if (row.spacing == Spacing::Scattered) return false;
    const bool stores = row.operation == Operation::Write;
    if (stores && has_padding(row.array)) return false;
    for (u32 lane = 0; lane < warp_size; lane += half_lanes) {
        const u32 lanes = row.half_from(lane);
        if (lanes == 0) continue;
        const u32 lowest = first_lane(lanes), highest = std::bit_width(lanes) - 1;
        const u64 first = row.places[lane + lowest], count = row.places[lane + highest] - first + 1;
        if (stores && !std::has_single_bit((lanes >> lowest) + 1)) return false;
        if (stores) set.add(first * row.bytes, count * row.bytes);
        if (!stores && !set.has_all(first * row.bytes, count * row.bytes)) return false;
    }
    return true;
}

bool SetMemory::record_partly_set(u32 slot, SetBytes& set, const RowAccess& row) {
    return !settles(set, row) && accessed(slot, widened(row));
}

void SetMemory::block_begins(u32 slot) {
    for (const u32 array : used_) {
        if (slot < states_[array]->shared.size()) states_[array]->shared[slot].reset();
    }
}

bool SetMemory::accessed(u32 slot, const WarpAccess& access) {
    SetBytes* const set = access.done == 0 ? nullptr : find(slot, access.array);
    if (set == nullptr || covers_access(*set, access)) return false;
    if (access.operation != Operation::Read) store(*set, access);
    return access.operation != Operation::Write;
}

void SetMemory::store(SetBytes& set, const WarpAccess& access) {
    // Lanes that follow on from each other are added at once.
    i64 begin = access.offsets[first_lane(access.done)];
    i64 end = begin + (access.adjacent ? i64{access.bytes} * warp_size : 0);
    for (const u32 lane : EachLane(access.adjacent ? 0 : access.done)) {
        if (access.offsets[lane] != end) {
            set.add(begin, end - begin);
            begin = end = access.offsets[lane];
        }
        end += access.bytes;
    }
    set.add(begin, end - begin);
    const u64 size = arrays_[access.array].type.bytes;
    for (const u32 lane : EachLane(has_padding(access.array) ? access.done : 0)) {
        const IndexRange range = covered(access.offsets[lane], access.bytes, static_cast<u32>(size));
        for (i64 index = range.first; index <= range.last && (index + 1) * size <= set.size(); ++index) {
            for (const Range& gap : states_[access.array]->padding)
                set.add(index * size + gap.begin, gap.end - gap.begin);
        }
    }
}

void SetMemory::absorb(SetMemory& other) {
    for (const u32 array : other.used_) {
        std::optional<SetBytes>& theirs = other.states_[array]->global;
        if (!theirs) continue;
        state_of(array).global->add(*theirs);
        theirs->reset();
    }
}

std::shared_ptr<const ByteSet> SetMemory::result(u32 array) const {
    return states_[array] && states_[array]->global ? states_[array]->global->result() : first_[array];
}

}  // namespace gridlens::check
