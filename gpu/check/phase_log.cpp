#include "gpu/check/phase_log.h"

#include <cstring>

namespace gridlens::check {
namespace {

constexpr std::size_t most_entries = 1 << 16, most_holders = 1 << 14;

// The parts of a holder. The low bits of their ranks tell a block's threads apart. A store counts as both a read and an
// atomic, since it races with either.
constexpr u32 holder_thread = 1023, holder_several = 1 << 10, holder_read = 1 << 11, holder_atomic = 1 << 12;
constexpr u32 holder_wrote = holder_read | holder_atomic, holder_round = 1 << 13;

u32 kind_of(Operation operation) {
    return operation == Operation::Read ? holder_read : operation == Operation::Atomic ? holder_atomic : holder_wrote;
}

/// `own` has the round and the thread.
[[gnu::always_inline]] inline u32 held(u32 holder, u32 own, u32 kind) {
    const u32 differences = holder ^ own;
    const u32 shared = holder | ((differences & holder_thread) != 0 ? holder_several : 0);
    return kind | (differences / holder_round == 0 ? shared : own);
}

/// Has the bit `holder_several` if the holder's threads may race.
[[gnu::always_inline]] inline u32 clashes_of(u32 holder) { return holder & holder >> 1 & holder >> 2; }

GRIDLENS_VECTOR_CLONES u32 hold_half(u32* __restrict holders, u32 lanes, u32 round, u32 first_thread, u32 kind) {
    u32 clashes = 0;
    for (u32 lane = 0; lane < half_lanes; ++lane) {
        const u32 runs = lane_mask(lanes, lane);
        const u32 next = held(holders[lane], round | ((first_thread + lane) & holder_thread), kind) & runs;
        holders[lane] = next | (holders[lane] & ~runs);
        clashes |= clashes_of(next);
    }
    return clashes;
}

void copy_rows(u32* to, const void* from, u32 bytes) {
    // With a constant size, a copy is a few vector instructions.
    for (std::size_t row = 0; row < bytes / 4; ++row)
        std::memcpy(to + row * warp_size, static_cast<const u32*>(from) + row * warp_size, sizeof(u32) * warp_size);
    if (bytes < 4) std::memcpy(to, from, std::size_t{bytes} * warp_size);
}

}  // namespace

u32* PhaseLog::take_words(u32 count) {
    words_used_ += count;
    if (words_used_ > words_.size()) words_.resize(std::size_t{2} * words_used_);
    return words_.data() + words_used_ - count;
}

bool PhaseLog::add(const RowAccess& row, u32 first_thread, u32 stamp, Strength strength) {
    if (entries_.size() == most_entries) return false;
    entries_.emplace_back(row.instruction, std::array{row.places[0], row.places[half_lanes]}, first_thread, row.lanes,
                          stamp, row.line, words_used_, static_cast<u8>(row.bytes), row.operation, strength,
                          row.spacing);
    if (row.spacing == Spacing::Scattered) copy_rows(take_words(warp_size), row.places.data(), sizeof(u32));
    if (!row.reads()) {
        const u32 words = row.bytes * (warp_size / 4);
        u32* const values = take_words(2 * words);
        copy_rows(values, row.values, row.bytes);
        copy_rows(values + words, row.before, row.bytes);
    }
    kinds_ |= kind_of(row.operation);
    if (kinds_ != holder_wrote || scan()) return true;
    entries_.pop_back();
    return false;
}

u32 PhaseLog::hold(const Entry& entry) {
    u32* const holders = holders_.data();
    const u32 kept_bits = static_cast<u32>(holders_.size() - 1), kind = kind_of(entry.operation), round = round_;
    const int shift = std::countr_zero(granule_bytes_);
    u32 clashes = 0, left = entry.lanes;
    for (u32 half = 0; entry.spacing == Spacing::Adjacent && entry.bytes == granule_bytes_ && half < 2; ++half) {
        const u32 first = entry.firsts[half] & kept_bits, lane = half * half_lanes, lanes = left >> lane & whole_half;
        if (lanes == 0 || first + half_lanes > holders_.size()) continue;
        clashes |= hold_half(holders + first, lanes, round, entry.first_thread + lane, kind);
        left &= ~(whole_half << lane);
    }
    for (const u32 lane : EachLane(left)) {
        const u32 place = entry.spacing == Spacing::Scattered
                              ? words_[entry.word + lane]
                              : entry.firsts[lane / half_lanes] + lane % half_lanes * static_cast<u32>(entry.spacing);
        const u32 offset = place * entry.bytes, own = round | ((entry.first_thread + lane) & holder_thread);
        for (u32 granule = offset >> shift; granule <= (offset + entry.bytes - 1) >> shift; ++granule) {
            u32& holder = holders[granule & kept_bits];
            holder = held(holder, own, kind);
            clashes |= clashes_of(holder);
        }
    }
    return clashes;
}

[[gnu::always_inline]] inline bool PhaseLog::fits_bands(const Entry& entry) {
    const u32 lowest = first_lane(entry.lanes), highest = std::bit_width(entry.lanes) - 1;
    const u32 first = entry.firsts[lowest / half_lanes] + lowest % half_lanes;
    const u32 last = entry.firsts[highest / half_lanes] + highest % half_lanes;
    if (entry.spacing != Spacing::Adjacent || last - first != highest - lowest || entry.bytes != entries_[0].bytes)
        return false;
    const u32 shift = first - (entry.first_thread + lowest);
    u32 number = 0;
    while (number < bands_used_ && bands_[number].shift != shift) ++number;
    if (number == bands_.size()) return false;
    if (number == bands_used_) bands_[bands_used_++] = {shift, first, last};
    Band& own = bands_[number];
    own = {shift, std::min(own.first, first), std::max(own.last, last), own.kinds | kind_of(entry.operation)};
    for (const Band& other : std::span(bands_).first(bands_used_)) {
        const bool overlaps = &other != &own && other.first <= own.last && own.first <= other.last;
        if (overlaps && (other.kinds | own.kinds) == holder_wrote) return false;
    }
    return true;
}

bool PhaseLog::scan() {
    if (!needs_holders_) {
        while (scanned_ < entries_.size() && fits_bands(entries_[scanned_])) ++scanned_;
        if (scanned_ == entries_.size()) return true;
        needs_holders_ = true;
        scanned_ = 0;
    }
    if (holders_.empty()) {
        granule_bytes_ = entries_[0].bytes;
        holders_.resize(std::min<u64>(std::bit_ceil(ceil_div(array_bytes_, granule_bytes_)), most_holders));
    }
    if (scanned_ == 0) round_ += holder_round;
    if (round_ == 0) {
        std::ranges::fill(holders_, 0);
        round_ = holder_round;
    }
    u32 clashes = 0;
    for (; scanned_ < entries_.size(); ++scanned_) clashes |= hold(entries_[scanned_]);
    return (clashes & holder_several) == 0;
}

void PhaseLog::close(const std::function<void(const WarpAccess&, u32, u32)>& each) {
    closed_ = true;
    for (const Entry& entry : entries_) {
        const bool scattered = entry.spacing == Spacing::Scattered;
        const u32* const words = words_.data() + entry.word;
        const auto* const values = reinterpret_cast<const std::byte*>(words + (scattered ? warp_size : 0));
        RowAccess row = {.bytes = entry.bytes,
                         .line = entry.line,
                         .lanes = entry.lanes,
                         .operation = entry.operation,
                         .spacing = entry.spacing,
                         .instruction = entry.instruction};
        if (!row.reads()) {
            row.values = values;
            row.before = values + std::size_t{entry.bytes} * warp_size;
        }
        for (u32 lane = 0; lane < warp_size; ++lane) {
            const u32 steps = lane % half_lanes * static_cast<u32>(entry.spacing);
            row.places[lane] = scattered ? words[lane] : entry.firsts[lane / half_lanes] + steps;
        }
        WarpAccess access = widened(row);
        access.strength = entry.strength;
        each(access, entry.first_thread, entry.stamp);
    }
}

}  // namespace gridlens::check
