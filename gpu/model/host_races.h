// Finds uses of memory that nothing orders. The host is one thread and each stream is another, so two uses of a byte
// race if one writes and neither is certain to be finished before the other starts. Lucky timing excuses nothing.
#pragma once

#include <deque>
#include <functional>

#include "gpu/findings/finding.h"
#include "gpu/model/host_order.h"

namespace gridlens::model::host {

using gridlens::ByteRun;

/// The bytes of one array that a call uses in one way.
struct Access {
    u32 array = 0;
    std::vector<ByteRun> runs;  ///< rising and apart
    bool writes = false;
    bool atomic = false;    ///< or volatile
    bool rewrites = false;  ///< every store left the value that was already there
    bool sure = true;       ///< false if the call may use only some of these bytes
    bool operator==(const Access&) const = default;
};

struct Footprint {
    std::vector<Access> accesses;
    /// Gives more exact accesses, or none if they can no longer be found. The function is optional and slow, so it
    /// is called only when `accesses` seem to race, and at most once.
    std::function<std::optional<std::vector<Access>>()> refine;
};

/// A call, as a message speaks of it.
struct CallFacts {
    std::size_t number = 0;
    CallType type = CallType::Other;
    std::string function;
    std::string place;  ///< " on line 12", " (call 3)"
    u32 stream = 0;
    HostWait wait = HostWait::Nothing;  ///< of a copy or a fill
};

/// A call that may have been meant to put two others in order, and does not.
struct FalseWait {
    CallFacts call;
    std::optional<CallFacts> record;  ///< of the call's event, if that had been recorded
};

struct Race {
    u32 array = 0;
    CallFacts earlier, later;
    bool earlier_writes = false, later_writes = false;
    std::optional<FalseWait> false_wait;  ///< the latest
};

/// A finding of the host code, with no line. `allocated` is such as " on line 9", where the name needs that.
findings::Finding race_finding(const Race& race, const std::string& array, std::string_view allocated = {});

class RaceCheck {
public:
    /// The check reads only the program's arrays, which may grow meanwhile.
    explicit RaceCheck(const Program& program) : program_(program), order_(program) {}

    struct Result {
        std::vector<Race> races;            ///< at most one for each array
        std::optional<std::size_t> polled;  ///< the latest call that the host has waited for by polling its result
    };
    /// Takes the next call; `number` must rise, except in a CallType::HostAccess.
    Result add(const Call& call, std::size_t number, std::string place, Footprint footprint);
    /// Adds what the latest CallType::Callback's function uses, at `place`. No work may have been queued since that
    /// call.
    std::vector<Race> add_to_callback(std::string place, Footprint footprint);

    /// The host has learnt by means of its own that the latest callback has run.
    void wait_for_callback() { order_.host.wait_for(callback_.done); }
    /// No later call races with the work so far.
    void forgive() { order_.host.wait_for(order_.all_work()); }

    const Ordering& order() const { return order_; }

private:
    /// Work that the host has not waited for.
    struct Pending {
        CallFacts call;
        Footprint footprint;
        SyncPoint done;
        std::optional<std::size_t> slot;
    };

    Result check(const CallFacts& call, Footprint& footprint, SyncPoint& point);
    void remember(Pending work);
    void note_false_wait(const Call& call, const CallFacts& facts);
    void explain(Race& race) const;

    const Program& program_;
    Ordering order_;
    std::vector<std::deque<Pending>> pending_;  ///< by slot, oldest first
    Pending callback_;
    std::map<u32, CallFacts> records_;  ///< by event
    std::optional<FalseWait> host_wait_;
    std::map<u32, FalseWait> stream_waits_;
};

/// The bytes that a call is certain to use, as far as its `uses` tell.
Footprint footprint_of(const Program& program, const Call& call);

/// The races of a finished list of calls. `place_of` gives CallFacts::place for a call's number.
std::vector<Race> races_in(const Program& program, const std::function<std::string(std::size_t)>& place_of);

}  // namespace gridlens::model::host
