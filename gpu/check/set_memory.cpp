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
    const ValueType& type = arrays_[array].type;
    u32 end = 0;
    for (const Scalar& scalar : type.scalars) {
        if (scalar.offset > end) state.padding.push_back({end, scalar.offset});
        end = scalar.offset + scalar.bytes;
    }
    if (end < type.bytes) state.padding.push_back({end, type.bytes});
    return state;
}

SetBytes* SetMemory::find(u32 slot, u32 array) {
    State& state = state_of(array);
    if (arrays_[array].space != MemorySpace::Shared) return partly_set(array);
    while (slot >= state.shared.size())
        state.shared.emplace_back(std::make_shared<ByteSet>(arrays_[array].bytes, false));
    return state.shared[slot].full() ? nullptr : &state.shared[slot];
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
