#include "gpu/base/system.h"

#include "gpu/base/text.h"

#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>
#include <thread>

namespace gridlens {

void* map_pages(u64 bytes) {
    void* const start = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return nullptr;
    // Faulting in 4 KiB at a time would cost more than running the kernel.
    if (bytes >= huge_page_bytes) ::madvise(start, bytes, MADV_HUGEPAGE);
    return start;
}

void* remap_pages(void* start, u64 old_bytes, u64 new_bytes) {
    void* const moved = ::mremap(start, old_bytes, new_bytes, MREMAP_MAYMOVE);
    if (moved != MAP_FAILED) return moved;
    unmap_pages(start, old_bytes);
    return map_pages(new_bytes);
}

void discard_pages(void* start, u64 bytes) { ::madvise(start, bytes, MADV_FREE); }

void unmap_pages(void* start, u64 bytes) { ::munmap(start, bytes); }

u64 spare_memory() {
    u64 spare = std::numeric_limits<u64>::max();
    std::ifstream info("/proc/meminfo");
    for (std::string word; info >> word;) {
        if (u64 kib = 0; word == "MemAvailable:" && info >> kib) spare = kib * 1024;
    }
    if (u64 limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) spare = std::min(spare, limit);
    return spare;
}

std::string memory_limit() { return "this computer has " + byte_size(spare_memory()) + " to spare"; }

u32 usable_cores() {
    cpu_set_t cores;
    if (::sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
    return std::max(std::thread::hardware_concurrency(), 1U);
}

bool start_thread(std::function<void()> work) {
    std::thread(std::move(work)).detach();
    return true;
}

void yield_thread() { std::this_thread::yield(); }

}  // namespace gridlens
