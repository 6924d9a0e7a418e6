#include "gpu/check/handoffs.h"

namespace gridlens::check {

void Handoffs::add(std::vector<Release>& releases, Released released) {
    const Release last = releases.empty() ? Release{} : releases.back();
    const Released all = {std::max(released.to_block, last.to_block), std::max(released.to_device, last.to_device),
                          std::max(released.atomics, last.atomics)};
    if (!releases.empty() && all.to_block == last.to_block && all.to_device == last.to_device) {
        // A thread that spins on a lock has nothing new but its atomics, and must not make the list grow.
        releases.back().atomics = all.atomics;
        return;
    }
    releases.push_back({all, ++last_release_});
}

u64 Handoffs::release_at(u32 array, i64 offset) const {
    const auto found = places_.find(key_of(array, offset));
    return found == places_.end() ? 0 : found->second;
}

u64 Handoffs::first_release(u32 thread, u32 stamp, u32 Released::* bound) const {
    const auto among = [&](const Releases& all, u32 key) {
        const auto found = all.find(key);
        if (found == all.end()) return never;
        const auto first = std::ranges::upper_bound(found->second, stamp, {}, bound);
        return first == found->second.end() ? never : first->number;
    };
    return std::min(among(threads_, thread), among(blocks_, thread - thread % block_threads_));
}

}  // namespace gridlens::check
