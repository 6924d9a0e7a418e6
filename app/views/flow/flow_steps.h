// A history, boiled down to what the flow view draws: the values that other threads or later phases can see, each with
// its operands and its row.
#pragma once

#include "app/views/flow/followed_part.h"

namespace gridlens::views {

/// The elements of one array that the view shows. The shared arrays and the shuffled variables of a launch's blocks
/// stand side by side in one track.
struct FlowTrack {
    u32 array = 0;
    u32 first_slot = 0, slots = 0;  ///< a slot is one element, of one block where blocks have their own
};

/// What one thread does to one element in one row: it makes a new value, or it compares the old one and keeps it.
struct FlowStep {
    flow::ValueId value = 0;
    std::vector<flow::ValueId> operands;
    std::vector<flow::ValueId> compared;  ///< other values, which decided the result
    u32 thread = 0, line = 0;
    flow::Phase phase;
    u32 time = 0;
    u32 atomics = 0;  ///< how many atomic operations in a row this stands for
    bool keeps = false;
    bool by_host = false;  ///< no thread makes the value: the host stores it between two launches
};

struct FlowSteps {
    static constexpr u32 not_shown = ~0U;

    std::vector<FlowTrack> tracks;
    std::vector<u32> slot_of;   ///< by ValueId; `not_shown` for a value that is left out
    std::vector<u32> track_of;  ///< by slot
    /// A row has the steps of one phase. Where values of a phase come from each other, the phase has several rows.
    std::vector<std::vector<FlowStep>> rows;
    std::vector<flow::ValueId> starts;  ///< the first values that some step uses

    u32 track_of_value(flow::ValueId value) const { return track_of[slot_of[value]]; }
};

FlowSteps steps_of(const FollowedPart& part, const Control& control);

}  // namespace gridlens::views
