// Notes which bytes of managed and pinned memory each instruction of the host code uses, and reports them to Gridlens.
#pragma once

#include <atomic>

#include "gpu/capture/format/protocol.h"
#include "gpu/capture/standin/clocks.h"

namespace gridlens::capture::standin {

/// The smallest range that holds all registered memory. Gridlens ignores what else is in it.
inline std::atomic<u64> registered_begin = 0, registered_end = 0;
void watch_registered(HostBytes bytes);
void unwatch_registered();

void note_watched_use(u64 address, u64 bytes, HostUse use, const void* instruction);

[[gnu::always_inline]] inline bool is_watched(const volatile void* pointer) {
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    return address - arena_begin < arena_end - arena_begin ||
           (address < registered_end.load(std::memory_order_relaxed) &&
            address >= registered_begin.load(std::memory_order_relaxed));
}

/// This runs before every load and store of the program. It is inlined into a hook, and names the hook's caller.
[[gnu::always_inline]] inline void note_use(const volatile void* pointer, u64 bytes, HostUse use) {
    ++hook_counts.all;
    if (is_watched(pointer))
        note_watched_use(reinterpret_cast<std::uintptr_t>(pointer), bytes, use, __builtin_return_address(0));
}

/// The two functions send UsedMemory for this thread, or for every thread, where there is something to tell.
void report_own_uses();
void report_all_uses();

}  // namespace gridlens::capture::standin
