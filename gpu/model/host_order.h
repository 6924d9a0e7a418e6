// What CUDA promises about the order of a program's work. The timeline and the check for races both follow this.
#pragma once

#include <map>

#include "gpu/model/host_program.h"

namespace gridlens::model::host {

/// A point in the host's thread or in a stream.
struct SyncPoint {
    u64 time = 0;
    /// A vector clock. Each stream with unfinished work has a slot: 1 + its latest call that is certain to be finished.
    std::vector<std::size_t> finished;

    void wait_for(const SyncPoint& other);
    bool has_finished(std::size_t slot, std::size_t call) const {
        return slot < finished.size() && finished[slot] > call;
    }
    /// Whether all the work that is finished at `other` is finished here.
    bool follows(const SyncPoint& other) const;
};

/// While this many streams have unfinished work, the work of further streams is put in order but not checked.
inline constexpr std::size_t most_checked_streams = 1024;

/// What a copy or a fill makes the host wait for.
enum class HostWait : u8 { Nothing, EarlierWork, Itself };
HostWait host_wait_in(const Program& program, const Call& call);

class Ordering {
public:
    /// The ordering reads only the program's arrays, which may grow meanwhile.
    explicit Ordering(const Program& program) : program_(program) {}

    SyncPoint host;

    /// Where the call's work may start.
    SyncPoint start_of(const Call& call) const;
    /// What a call that waits for the device, a stream or an event waits for. An event that was never recorded holds
    /// nothing back.
    SyncPoint awaited_by(const Call& call) const;
    const SyncPoint& all_work() const { return all_; }

    /// Takes the next call; `number` must rise. `point` is its start, with the time at which its work is done, and
    /// becomes the point after that work. Gives the work's slot, if the call queues work that is checked.
    std::optional<std::size_t> add(const Call& call, std::size_t number, SyncPoint& point);

private:
    struct Stream {
        std::optional<std::size_t> slot;
        SyncPoint tail;
    };

    std::optional<std::size_t> enqueue(const Call& call, std::size_t number, SyncPoint& point);
    std::optional<std::size_t> free_slot();

    const Program& program_;
    std::map<u32, Stream> streams_;
    std::vector<u32> slot_owners_;
    std::map<u32, SyncPoint> events_;
    SyncPoint legacy_, blocking_, all_;
};

}  // namespace gridlens::model::host
