#include "gpu/sim/deferred_atomics.h"

#include <algorithm>

#include "gpu/sim/fast/atomic_functions.h"

namespace gridlens::sim {
namespace {

/// A worker waits for the earlier blocks once its own log, or all that wait to be applied, have this many lanes.
constexpr std::size_t most_logged_lanes = std::size_t{1} << 22;

u32 operand_words(const Op& op) { return op.type.bytes > sizeof(u32) ? 2 : 1; }

template <class T>
void apply_logged_run(const Op& op, std::byte* start, std::span<const u32> places, const u32* operands) {
    with_atomic_function<T>(op, op.ftz, [&](const auto& next) {
        for (const u32 place : places) {
            T value, operand;
            std::memcpy(&value, start + place * sizeof(T), sizeof(T));
            std::memcpy(&operand, operands, sizeof(T));
            operands += ceil_div(sizeof(T), sizeof(u32));
            value = next(value, operand, T{});
            std::memcpy(start + place * sizeof(T), &value, sizeof(T));
        }
    });
}

}  // namespace

DeferredAtomics::DeferredAtomics(Memory& memory, const ArrayTable& arrays, const std::vector<bool>& may_defer,
                                 u64 first_block)
    : memory_(memory), arrays_(arrays), uses_(may_defer.size()), next_block_(first_block) {
    for (u32 array = 0; array < uses_.size(); ++array) {
        // A place has 32 bits.
        if (!may_defer[array] || arrays[array].bytes >> 32 != 0) uses_[array] = Use::Direct;
    }
}

bool DeferredAtomics::decide(u32 array, bool can_wait) {
    if (array >= uses_.size()) return false;
    if (Use unknown = Use::Unknown; uses_[array] == unknown)
        uses_[array].compare_exchange_strong(unknown, can_wait ? Use::Deferred : Use::Direct);
    if (is_deferred(array) && !can_wait) throw Cancelled();
    return is_deferred(array);
}

void DeferredAtomics::apply(LoggedAtomics& log) {
    const u32* operands = log.operands.data();
    std::size_t first = 0;
    for (const auto& [op, array, end] : log.runs) {
        const std::span places = std::span(log.places).subspan(first, end - first);
        const u64 bytes = op->type.bytes, array_bytes = arrays_[array].bytes;
        Segment& segment = memory_.segments[array];
        // For many atomics on a small array, it is quicker to put all of it in place.
        const bool whole = array_bytes / Segment::page_bytes < places.size();
        std::byte* const start = whole ? segment.use(0, array_bytes) : segment.use(places[0] * bytes, bytes);
        for (const u32 place : places.first(whole ? 0 : places.size())) segment.use_little(place * bytes, bytes);
        (bytes == 8   ? apply_logged_run<u64>
         : bytes == 4 ? apply_logged_run<u32>
                      : apply_logged_run<u16>)(*op, start, places, operands);
        operands += places.size() * operand_words(*op);
        first = end;
    }
    log.runs.clear();
    log.places.clear();
    log.operands.clear();
}

void DeferredAtomics::apply_in_turn(LoggedAtomics& log) {
    {
        std::unique_lock lock(mutex_);
        turn_changed_.wait(lock, [&] { return abandoned_ || next_block_ == log.first_block; });
        if (abandoned_) throw Cancelled();
    }
    apply(log);
}

void DeferredAtomics::hand_in(LoggedAtomics& log) {
    std::unique_lock lock(mutex_);
    if (next_block_ != log.first_block && waiting_lanes_ + log.places.size() <= most_logged_lanes) {
        waiting_lanes_ += log.places.size();
        if (spare_.empty()) spare_.emplace_back();
        const u64 first_block = log.first_block;
        waiting_[first_block] = std::exchange(log, std::move(spare_.back()));
        spare_.pop_back();
        return;
    }
    lock.unlock();
    apply_in_turn(log);
    lock.lock();
    // The turn stays with this thread for as long as the next blocks' atomics are waiting.
    for (next_block_ = log.end_block; auto waiting = waiting_.extract(next_block_);) {
        LoggedAtomics& next = waiting.mapped();
        waiting_lanes_ -= next.places.size();
        lock.unlock();
        apply(next);
        lock.lock();
        next_block_ = next.end_block;
        spare_.push_back(std::move(next));
    }
    turn_changed_.notify_all();
}

void DeferredAtomics::abandon() {
    const std::scoped_lock lock(mutex_);
    abandoned_ = true;
    turn_changed_.notify_all();
}

bool AtomicLog::takes(const Op& op, u32 line, u32 array) {
    if (const std::tuple question = {op.source, line, array}; question != latest_question_) {
        // A compare-and-swap has two operands, and its result is nearly always used.
        latest_answer_ = shared_.decide(array, !op.from[1] && sites_.contains({op.source, line}));
        latest_question_ = question;
    }
    return latest_answer_;
}

void AtomicLog::add(const Op& op, u32 array, u32 lanes, const u32* places, const u32* operands) {
    const u32 words = operand_words(op);
    if (lanes == ~0U) {
        log_.places.insert(log_.places.end(), places, places + warp_size);
        log_.operands.insert(log_.operands.end(), operands, operands + std::size_t{words} * warp_size);
    }
    for (const u32 lane : EachLane(lanes == ~0U ? 0 : lanes)) {
        log_.places.push_back(places[lane]);
        for (u32 word = 0; word < words; ++word) log_.operands.push_back(operands[lane * words + word]);
    }
    if (log_.runs.empty() || log_.runs.back().op != &op || log_.runs.back().array != array)
        log_.runs.push_back({&op, array});
    log_.runs.back().lanes_end = log_.places.size();
    if (log_.places.size() >= most_logged_lanes) shared_.apply_in_turn(log_);
}

}  // namespace gridlens::sim
