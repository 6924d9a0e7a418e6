// What is known of the program's own memory. Its blocks from malloc and new are noted, so that a copy that overruns one
// is noticed.
#include <malloc.h>
#include <sys/mman.h>

#include <atomic>

#include "gpu/capture/standin/channel.h"

namespace gridlens::capture::standin {
namespace {

/// A block may push another out, which then goes unchecked. But what is in here is always a live block's start.
std::array<std::atomic<void*>, std::size_t{1} << 14> heap_blocks;

thread_local volatile bool freeing = false;

std::atomic<void*>& slot_of(const void* block) { return heap_blocks[mix(number_of(block)) % heap_blocks.size()]; }

void* noted(void* block) {
    slot_of(block).store(block, std::memory_order_relaxed);
    return block;
}

void* forgotten(void* block) {
    void* expected = block;
    slot_of(block).compare_exchange_strong(expected, nullptr, std::memory_order_relaxed);
    return block;
}

}  // namespace

// The functions below stand in front of the C library's own, which it also offers under reserved names.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

void* __libc_malloc(std::size_t bytes);
void* __libc_calloc(std::size_t count, std::size_t bytes);
void* __libc_realloc(void* block, std::size_t bytes);
void __libc_free(void* block);

/// The C++ library uses this if the system's headers declare it, but the compiler's own C library may be too old to
/// have it. 0 is always safe.
[[gnu::weak]] char __libc_single_threaded = 0;
// NOLINTEND(bugprone-reserved-identifier)

[[gnu::weak]] void* malloc(std::size_t bytes) noexcept { return noted(__libc_malloc(bytes)); }
[[gnu::weak]] void* calloc(std::size_t count, std::size_t bytes) noexcept { return noted(__libc_calloc(count, bytes)); }
[[gnu::weak]] void* realloc(void* block, std::size_t bytes) noexcept {
    return noted(__libc_realloc(forgotten(block), bytes));
}
[[gnu::weak]] void free(void* block) noexcept {
    freeing = true;
    __libc_free(forgotten(block));
    freeing = false;
}
}

bool is_freeing() { return freeing; }

u64 heap_bytes_at(u64 address) {
    void* const block = pointer_to(address);
    const bool is_noted = block != nullptr && slot_of(block).load(std::memory_order_relaxed) == block;
    return is_noted ? ::malloc_usable_size(block) : 0;
}

u64 first_word_at(u64 address) {
    if (address % sizeof(u64) != 0 || address - arena_begin < arena_end - arena_begin) return 0;
    const bool mapped = ::msync(pointer_to(address - address % UsedPage::size), 1, MS_ASYNC) == 0;
    return mapped ? *static_cast<const u64*>(pointer_to(address)) : 0;
}

}  // namespace gridlens::capture::standin
