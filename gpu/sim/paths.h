// How a warp's lanes part and rejoin. The path that runs is always the last of Warp::paths.
#pragma once

#include "gpu/sim/warp.h"

namespace gridlens::sim {

/// Keeps frames for reuse. A frame that was given back stays intact until the next take().
class FramePool {
public:
    CallFrame* take(const Routine& routine);
    void give_back(CallFrame* frame) { free_.push_back(frame); }

private:
    std::vector<std::unique_ptr<CallFrame>> frames_;
    std::vector<CallFrame*> free_;
    u64 serial_ = 0;
};

u32 add_join(Warp& warp, const Join& join);

/// Splits the running path: `taken` goes to the branch's target.
void diverge(Warp& warp, const Op& branch, u32 taken);

/// Ends the running path. The path's lanes wait at the Join `until`, or exit if that is no_join.
void leave(Warp& warp, u32 until, FramePool& frames);

/// Lets the lanes that wait at one Join go on without the others. False if none wait.
bool release_waiting_lanes(Warp& warp);

/// Moves the path that should run next to the end, and returns the op before which it must give way to another.
/// None if no path can run.
std::optional<u32> choose_path(Warp& warp);

}  // namespace gridlens::sim
