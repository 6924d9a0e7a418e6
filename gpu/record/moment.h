// The state of a launch partway through.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpu/record/record.h"
#include "gpu/record/time.h"
#include "gpu/record/trace.h"

namespace gridlens {

/// One warp runs one source line.
struct Tick {
    u32 block = 0;  ///< rank
    u32 warp = 0;
    u32 line = 0;
    u32 lanes = 0;            ///< a bit for each lane that runs it
    bool ends_slice = false;  ///< the warp then ends or waits at a barrier
    u32 barriers = 0;         ///< how many the block has passed
    bool operator==(const Tick&) const = default;
};

enum class LaneStatus : u8 {
    Active,   ///< ran the tick's line
    Waiting,  ///< went another way at a branch, and has not rejoined
    Exited,
    Absent,  ///< pads the block's last warp
};

struct LaneState {
    LaneStatus status = LaneStatus::Absent;
    /// The variables in scope on the tick's line, with their values after that line. Every lane that is not Absent has
    /// the same names in the same order.
    std::vector<VariableValue> variables;
    std::vector<Access> accesses;  ///< made in this tick
    bool operator==(const LaneState&) const = default;
};

enum class WarpStatus : u8 { NotStarted, Running, Ready, AtBarrier, Finished };

struct WarpState {
    WarpStatus status = WarpStatus::NotStarted;
    u32 line = 0;         ///< that of the barrier at which the warp waits, or else the last that it ran
    u32 stop_points = 0;  ///< how many times it has begun a statement or tested a condition
    bool operator==(const WarpState&) const = default;
};

struct SharedArray {
    std::string name, type;
    std::vector<u64> extents;
    std::vector<std::optional<std::string>> values;  ///< flat; none where nothing has set it
    bool operator==(const SharedArray&) const = default;
};

/// The tick that has just run, and its block.
struct BlockState {
    Tick tick;
    std::vector<LaneState> lanes;  ///< 32
    std::vector<WarpState> warps;
    std::vector<SharedArray> shared;
    bool operator==(const BlockState&) const = default;
};

/// An element that the blocks in flight have touched so far. It may be outside the buffer.
struct ElementPatch {
    ElementCell cell;
    std::vector<std::byte> value;  ///< empty outside the buffer
    bool operator==(const ElementPatch&) const = default;
};

/// A moment comes in one of two forms.
/// - Replayed: `cells` and `outside` hold everything, the blocks in flight included.
/// - Derived, at a cost that does not grow with the launch: `cells` is empty. A cell of the full record counts if its
///   block (for an element, its owner()'s) is finished; otherwise only its `..._earlier` flags count, and its value is
///   in `values_before`. `elements` overrides both.
struct Moment {
    Order order;
    Time time;
    std::optional<Cells> cells;
    std::vector<std::vector<OutsideCell>> outside;            ///< for each buffer
    std::vector<std::shared_ptr<const Store>> values_before;  ///< for each buffer; in both forms
    std::vector<std::map<i64, ElementPatch>> elements;        ///< for each buffer

    /// In both forms: the threads of the wave in flight that have started, by launch rank.
    std::map<u32, ThreadCell> threads;
    /// The threads in `threads` that have not ended. One that has touched nothing is not known to be masked.
    std::vector<u32> unfinished;
    std::optional<BlockState> block;  ///< none at tick 0

    /// By line: how many different threads have run code on it so far, 0 included. The derived form leaves out the
    /// lines whose counts would take a long replay.
    std::map<u32, u64> line_threads;
};

/// Whether the block of this rank is in a wave before the one in flight.
inline bool is_finished(const Moment& moment, const LaunchShape& shape, u64 block) {
    const u64 blocks = shape.grid.count();
    return position_of(moment.order, static_cast<u32>(block), static_cast<u32>(blocks)) <
           blocks_before(moment.order, moment.time.wave, blocks);
}

}  // namespace gridlens
