#include "gpu/check/handoffs.h"

namespace gridlens::check {

void Handoffs::add(std::vector<Release>& releases, u32 plain, u32 atomic) {
    const Release last = releases.empty() ? Release{} : releases.back();
    if (plain <= last.plain && atomic <= last.atomic) return;
    if (plain <= last.plain && !releases.empty()) {
        // A thread that spins on a lock has nothing new but its atomics, and must not make the list grow.
        releases.back().atomic = atomic;
        return;
    }
    releases.push_back({std::max(plain, last.plain), std::max(atomic, last.atomic), ++turn_});
}

u64 Handoffs::turn_at(u32 array, i64 offset) const {
    const auto found = places_.find(key_of(array, offset));
    return found == places_.end() ? 0 : found->second;
}

bool Handoffs::covers(u32 thread, u32 stamp, bool atomic, u64 turn) const {
    const auto among = [&](const Releases& all, u32 key) {
        const auto found = all.find(key);
        if (found == all.end()) return false;
        const auto first =
            std::ranges::upper_bound(found->second, stamp, {}, atomic ? &Release::atomic : &Release::plain);
        return first != found->second.end() && first->turn <= turn;
    };
    return turn != 0 && (among(threads_, thread) || among(blocks_, thread - thread % block_threads_));
}

}  // namespace gridlens::check
