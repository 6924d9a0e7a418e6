// What the core needs of the system that it runs on. A program links one of two definitions: gpu/platform has one for
// POSIX, and gpu/portable one that needs only the C++ library and starts no threads.
#pragma once

#include <functional>
#include <string>

#include "gpu/base/numbers.h"

namespace gridlens {

/// Mappings of this size or more are given huge pages, where the system has them.
inline constexpr u64 huge_page_bytes = u64{2} << 20;

/// Zeroed memory that is aligned to at least 64 bytes. Null if the system has no room.
void* map_pages(u64 bytes);

/// Resizes a mapping whose contents are not needed, and keeps the pages that it can. The mapping may move. If the
/// system has no room, the result is null and the mapping is gone.
void* remap_pages(void* start, u64 old_bytes, u64 new_bytes);

/// Lets the system take the pages back if it runs short. The mapping stays valid, with any contents.
void discard_pages(void* start, u64 bytes);

void unmap_pages(void* start, u64 bytes);

/// The least of what the system has to spare and what a container allows, in bytes.
u64 spare_memory();

/// spare_memory() for the end of a message: "this computer has 3 GiB to spare".
std::string memory_limit();

/// Whether this computer has `bytes` of memory to spare.
inline bool has_room(u64 bytes) { return bytes < u64{64} << 20 || bytes <= spare_memory(); }

/// How many cores this process may use; at least 1.
u32 usable_cores();

/// Runs `work` on a new thread that nobody joins. Returns false on a system without threads, and throws
/// std::system_error on one that has run out of them. Only the task pool calls this.
bool start_thread(std::function<void()> work);

/// Lets another thread run, for a loop that waits for one.
void yield_thread();

}  // namespace gridlens
