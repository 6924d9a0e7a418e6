// The system for a build of the core alone: memory from the C++ library, and no threads.
#include "gpu/base/system.h"

#include <cstring>
#include <new>

#include "gpu/base/text.h"

namespace gridlens {

constexpr std::align_val_t page_alignment{64};

void* map_pages(u64 bytes) {
    if (bytes > spare_memory()) return nullptr;
    const auto size = static_cast<std::size_t>(bytes);
    void* const start = ::operator new(size, page_alignment, std::nothrow);
    return start != nullptr ? std::memset(start, 0, size) : nullptr;
}

void* remap_pages(void* start, u64 old_bytes, u64 new_bytes) {
    unmap_pages(start, old_bytes);
    return map_pages(new_bytes);
}

void discard_pages(void* /*start*/, u64 /*bytes*/) {}

void unmap_pages(void* start, u64 /*bytes*/) { ::operator delete(start, page_alignment); }

// The C++ library cannot tell, so this is a fixed limit: half of what a page's WebAssembly can address. It is also what
// makes 32 bits enough for std::size_t. A job that passes it has no array whose size, in bytes or in cells, needs more.
u64 spare_memory() { return u64{1} << 30; }

std::string memory_limit() { return "a page's limit is " + byte_size(spare_memory()); }

u32 usable_cores() { return 1; }

// NOLINTNEXTLINE(performance-unnecessary-value-param)
bool start_thread(std::function<void()> /*work*/) { return false; }

void yield_thread() {}

}  // namespace gridlens
