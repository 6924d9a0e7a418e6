#include "gpu/model/host_order.h"

#include <algorithm>

namespace gridlens::model::host {

void SyncPoint::wait_for(const SyncPoint& other) {
    time = std::max(time, other.time);
    finished.resize(std::max(finished.size(), other.finished.size()));
    for (std::size_t slot = 0; slot < other.finished.size(); ++slot)
        finished[slot] = std::max(finished[slot], other.finished[slot]);
}

bool SyncPoint::follows(const SyncPoint& other) const {
    for (std::size_t slot = 0; slot < other.finished.size(); ++slot) {
        if (other.finished[slot] != 0 && !has_finished(slot, other.finished[slot] - 1)) return false;
    }
    return true;
}

HostWait host_wait_in(const Program& program, const Call& call) {
    if (call.type != CallType::Copy && call.type != CallType::Fill) return HostWait::Nothing;
    using enum Memory;
    const Memory from = program.arrays[call.uses.front().array].memory,
                 to = program.arrays[call.uses.back().array].memory;
    const bool within_host = (from == Pageable || from == Pinned) && to == Pinned;
    if (call.type == CallType::Copy && (to == Pageable || within_host)) return HostWait::Itself;
    if (call.async || (from == Device && to == Device)) return HostWait::Nothing;
    // Such a copy returns once its bytes are staged, before the last of them have arrived.
    const bool staged = from == Pageable && to == Device && call.amount > staged_bytes;
    return staged ? HostWait::EarlierWork : HostWait::Itself;
}

SyncPoint Ordering::start_of(const Call& call) const {
    SyncPoint point = host;
    if (call.type == CallType::HostAccess) return point;
    if (const auto stream = streams_.find(call.stream); stream != streams_.end()) point.wait_for(stream->second.tail);
    if (!call.non_blocking) point.wait_for(call.stream == 0 ? blocking_ : legacy_);
    return point;
}

SyncPoint Ordering::awaited_by(const Call& call) const {
    if (call.type == CallType::WaitForDevice) return all_;
    if (call.type != CallType::WaitForStream) {
        const auto event = events_.find(call.event);
        return event == events_.end() ? SyncPoint() : event->second;
    }
    // Waiting for the default stream covers the blocking streams, but waiting for one of those covers only its own
    // work.
    SyncPoint point = call.stream == 0 ? blocking_ : SyncPoint();
    if (const auto stream = streams_.find(call.stream); stream != streams_.end()) point.wait_for(stream->second.tail);
    return point;
}

std::optional<std::size_t> Ordering::add(const Call& call, std::size_t number, SyncPoint& point) {
    switch (call.type) {
        case CallType::Other:
        case CallType::HostWork:
        case CallType::HostAccess: return std::nullopt;
        case CallType::WaitForDevice:
        case CallType::WaitForStream:
        case CallType::WaitForEvent: host.wait_for(awaited_by(call)); return std::nullopt;
        case CallType::Allocate:
        case CallType::Free:
            if (call.async) break;
            if (call.type == CallType::Free) host.wait_for(all_);
            return std::nullopt;
        case CallType::StreamWaits: point.wait_for(awaited_by(call)); break;
        case CallType::Copy:
        case CallType::Fill:
        case CallType::Launch:
        case CallType::Prefetch:
        case CallType::Record:
        case CallType::Callback: break;
    }
    const HostWait wait = host_wait_in(program_, call);
    if (wait == HostWait::EarlierWork) host.wait_for(start_of(call));
    const std::optional<std::size_t> slot = enqueue(call, number, point);
    if (wait == HostWait::Itself) host.wait_for(point);
    if (call.type == CallType::Record) events_[call.event] = point;
    return slot;
}

std::optional<std::size_t> Ordering::enqueue(const Call& call, std::size_t number, SyncPoint& point) {
    Stream& stream = streams_[call.stream];
    if (!stream.slot) stream.slot = free_slot();
    if (stream.slot) {
        slot_owners_[*stream.slot] = call.stream;
        point.finished.resize(std::max(point.finished.size(), *stream.slot + 1));
        point.finished[*stream.slot] = number + 1;
    }
    stream.tail = point;
    if (!call.non_blocking) (call.stream == 0 ? legacy_ : blocking_).wait_for(point);
    all_.wait_for(point);
    return stream.slot;
}

// All later work follows what the host has waited for, so a stream that has only such work can give up its slot.
std::optional<std::size_t> Ordering::free_slot() {
    for (std::size_t slot = 0; slot < slot_owners_.size(); ++slot) {
        if (!host.has_finished(slot, all_.finished[slot] - 1)) continue;
        streams_[slot_owners_[slot]].slot.reset();
        return slot;
    }
    if (slot_owners_.size() == most_checked_streams) return std::nullopt;
    slot_owners_.emplace_back();
    return slot_owners_.size() - 1;
}

}  // namespace gridlens::model::host
