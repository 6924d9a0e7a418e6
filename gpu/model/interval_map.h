// A value for every position from 0 on, kept as ranges of equal values.
#pragma once

#include <algorithm>
#include <map>

#include "gpu/base/numbers.h"

namespace gridlens::model {

template <class T>
class IntervalMap {
public:
    explicit IntervalMap(T everywhere = {}) { starts_.emplace(0, std::move(everywhere)); }

    /// Calls `visit(first, end, value)` for each range, cut to the bounds, until that returns false.
    template <class Visit>
    void until(u64 first, u64 end, const Visit& visit) const {
        for (auto at = std::prev(starts_.upper_bound(first)); first < end; ++at) {
            const u64 stop = std::next(at) == starts_.end() ? end : std::min(end, std::next(at)->first);
            if (!visit(first, stop, at->second)) return;
            first = stop;
        }
    }

    template <class Visit>
    void each(u64 first, u64 end, const Visit& visit) const {
        until(first, end, [&](u64 from, u64 to, const T& value) {
            visit(from, to, value);
            return true;
        });
    }

    /// Calls `edit(first, end, value)` for each range within the bounds, and `edit` may change the value.
    template <class Edit>
    void change(u64 first, u64 end, const Edit& edit) {
        if (first >= end) return;
        const auto begin = split(first), stop = split(end);
        for (auto at = begin; at != stop; ++at) edit(at->first, std::next(at)->first, at->second);
        for (auto at = first == 0 ? std::next(begin) : begin; at != starts_.end() && at->first <= end;)
            at = std::prev(at)->second == at->second ? starts_.erase(at) : std::next(at);
    }

    void assign(u64 first, u64 end, const T& value) {
        change(first, end, [&value](u64, u64, T& old) { old = value; });
    }

private:
    auto split(u64 position) {
        return starts_.emplace(position, std::prev(starts_.upper_bound(position))->second).first;
    }

    std::map<u64, T> starts_;
};

}  // namespace gridlens::model
