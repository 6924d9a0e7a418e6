// What decides whether a thread leaves a loop, and whether the loop waits for other threads.
#pragma once

#include <set>

#include "gpu/ptx/value_flow.h"

namespace gridlens::ptx {

/// What a loop's end depends on, besides the thread's own registers and stack. Each includes those before it.
enum class LoopInput : u8 { Nothing, ReadOnlyMemory, OtherThreads, Unknown };

struct LoopFacts {
    /// The instructions in the loop, and in what it calls, that have a say in when it ends.
    std::set<Site> steering;
    LoopInput input = LoopInput::Unknown;
    bool reads_stack = false;
    bool polls = false;         ///< the loop's end depends on a volatile or atomic read
    bool polls_global = false;  ///< that read may be of global memory
    bool only_waits = false;    ///< the loop polls, and computes nothing but a count of its tries
    bool in_wait = false;       ///< `only_waits` holds for this loop, or for one around it
};

/// The steps of the loop that have a say in when it ends, in rising order.
std::vector<u32> steering_steps(const ValueFlow& flow, StepRange loop);

LoopFacts facts_of(const ValueFlow& flow, StepRange loop);

}  // namespace gridlens::ptx
