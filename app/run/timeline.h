// Moving through one possible order of a run, at five grains. Forward and back visit the same stops.
#pragma once

#include "app/run/outcome.h"
#include "gpu/sim/replay/replay.h"

namespace gridlens::run {

struct Move {
    enum class Kind : u8 {
        Forward,
        Back,
        ToLine,    ///< the next tick on the source line `target`, going round to the start if need be
        ToThread,  ///< the first tick of the warp that has the thread of launch rank `target`
        ToBlock,   ///< the first barrier of the block of rank `target`, or its end if it has none
    };
    Kind kind = Kind::Forward;
    u64 target = 0;
    u32 line = 0;  ///< for ToThread: its first tick on this line instead, if it has one
};

/// Where a move ends. A step past either end of a launch leads into its neighbour.
struct Position {
    std::size_t launch = 0;
    scene::Cursor cursor;
    bool operator==(const Position&) const = default;
};

/// How far the block in progress has come. A phase is what a block does between two barriers.
struct BlockProgress {
    enum class Status : u8 { Running, AtBarrier, Finished };
    u32 block = 0;  ///< rank
    /// This is also the number of the phase that is running or has just ended, counted from 0. A block that is at a
    /// barrier has not passed that one.
    u32 barriers_passed = 0;
    u32 barriers = 0;  ///< that the block comes to in its whole run
    /// At each stop of the barrier grain the phase is complete: the whole block is at a barrier, or has finished.
    Status status = Status::Running;
    u32 barrier_line = 0;  ///< 0 unless the block is at a barrier
    bool operator==(const BlockProgress&) const = default;
};

struct Stop {
    Moment moment;
    u64 wave_ticks = 0;    ///< in the wave that the moment is in; 0 at the coarse grains, which do not need it
    scene::Cursor cursor;  ///< that the stop was asked for
    std::optional<BlockProgress> progress;  ///< of the moment's block, if it has one
};

/// The steps of one outcome. One thread at a time may use a timeline.
class Timeline {
public:
    explicit Timeline(std::shared_ptr<const Outcome> outcome);

    /// Throws BadInput for a line that no thread runs.
    Position moved(scene::Cursor cursor, Move move, Control& control);

    /// `cursor` has a time. A time past the end, as a changed scene may have saved, means the end.
    Stop stop_at(const scene::Cursor& cursor, Control& control);

private:
    const std::vector<Tick>& ticks(Order order, u64 wave, Control& control);
    /// Whether a fine grain stops at this time, which is in the wave of the latest call of ticks().
    bool stops_at(Time time, scene::Grain grain) const;
    BlockProgress progress_at(u64 tick, const BlockState& block) const;
    Position forward(scene::Cursor cursor, Control& control);
    Position back(scene::Cursor cursor, Control& control);
    Time next_on_line(const scene::Cursor& cursor, u32 line, Control& control);
    /// The wave in which the block of this rank runs.
    u64 wave_of(Order order, u32 block, Control& control);
    Time first_barrier(Order order, u64 block, Control& control);
    Time start_of_warp(Order order, u64 thread, u32 line, Control& control);

    std::shared_ptr<const Outcome> outcome_;
    sim::Replay replay_;
    std::optional<std::pair<Order, u64>> ticks_of_;
    std::vector<Tick> ticks_;
    std::vector<bool> ends_phase_;  ///< for each of `ticks_`: whether it is the last of its block's phase
};

/// `order`, with waves as wide as the shown launch needs: blocks that wait for each other are stepped together.
Order order_for(const Outcome& outcome, Order order);

/// How many waves the shown launch has in this order: none if it was refused.
u64 wave_count(const Outcome& outcome, Order order);

/// "3 of 6 blocks done", "block (1, 1), warp 0".
std::string time_text(const Outcome& outcome, const Moment* moment);

/// What must be said wherever a moment is shown, so that the order is not taken for a promise.
std::string order_text(Order order);

}  // namespace gridlens::run
