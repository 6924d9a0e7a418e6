// Follows values through launches that come one after another, with all that the flow view shows of their phases.
#pragma once

#include "gpu/base/control.h"
#include "gpu/flow/history_writer.h"

namespace gridlens::flow {

class Chain {
public:
    /// Some launches, by number.
    struct Links {
        u32 first = 0, end = 1;
        std::optional<u32> block;  ///< the rank of the only block to follow; then there is one launch
        bool operator==(const Links&) const = default;
    };

    /// Adds launches of the job, whose launch 0 has `first_number` as its Phase::launch. A whole program has a job for
    /// each launch; a value goes on from one job to the next where its memory has the same address and still the same
    /// bytes. Throws Unsupported if the history becomes too large.
    void follow(const Job& job, std::span<const LaunchSummary> summaries, const Links& links, u32 first_number,
                Control& control);
    History finish() { return writer_.finish(); }

private:
    std::vector<u32> numbers_for(const Job& job, const Launch& launch);
    void forget_changed(u32 array, const Store& now);

    HistoryWriter writer_;
    std::map<std::tuple<u64, u64, u32>, u32> placed_;  ///< by address, size and the size of an element
};

}  // namespace gridlens::flow
