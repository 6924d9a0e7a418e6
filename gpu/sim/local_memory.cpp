#include "gpu/sim/local_memory.h"

#include "gpu/check/row_access.h"

namespace gridlens::sim {
namespace {

std::size_t place_of_byte(u32 lane, u64 offset) {
    constexpr u64 size = LocalMemory::word_bytes;
    return static_cast<std::size_t>((offset / size * warp_size + lane) * size + offset % size);
}

GRIDLENS_VECTOR_CLONES void clear_lanes(u32* __restrict rows, u32 count, u32 lanes) {
    for (u32 row = 0; row < count; ++row, rows += warp_size) {
        for (u32 lane = 0; lane < warp_size; ++lane) rows[lane] &= ~check::lane_mask(lanes, lane);
    }
}

}  // namespace

void LocalMemory::begin_frame(u32 lanes, u32 below, u32 start, const Routine& routine) {
    const u32 end = start + routine.local_bytes;
    const auto first_row = static_cast<u32>(ceil_div(below, word_bytes)),
               rows = static_cast<u32>(ceil_div(end, word_bytes));
    if (set_.size() < end) {
        set_.resize(end);
        words_.resize(std::size_t{rows} * warp_size);
    }
    clear_lanes(words_.data() + std::size_t{first_row} * warp_size, rows - first_row, lanes);
    note_set(lanes, below, start - below);
    u32* set = &set_[start];
    for (const std::byte is_set : routine.first_stack_set) {
        *set = (*set & ~lanes) | (is_set != std::byte{} ? lanes : 0);
        ++set;
    }
}

void LocalMemory::read(u32 lane, u64 offset, std::span<std::byte> into) const {
    const std::span all = std::as_bytes(std::span(words_));
    for (std::byte& byte : into) byte = all[place_of_byte(lane, offset++)];
}

void LocalMemory::write(u32 lane, u64 offset, std::span<const std::byte> bytes) {
    note_set(1U << lane, offset, bytes.size());
    const std::span all = std::as_writable_bytes(std::span(words_));
    for (const std::byte byte : bytes) all[place_of_byte(lane, offset++)] = byte;
}

}  // namespace gridlens::sim
