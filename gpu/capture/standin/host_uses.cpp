#include "gpu/capture/standin/host_uses.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include <algorithm>

#include "gpu/capture/standin/callbacks.h"
#include "gpu/capture/standin/channel.h"

namespace gridlens::capture::standin {
namespace {

/// One thread's uses since its last report. It starts as zeros, takes memory only where it is used, and is never freed.
///
/// Every change is made under its lock. Its own thread may look without the lock: at worst it sees a byte as noted
/// that another thread is reporting at that moment.
struct UseTable {
    struct Key {
        u64 instruction, page;  ///< the instruction has its HostUse in the top bits
        u32 slot;
    };
    static constexpr u64 slot_count = 2 * most_used_pages, most_poll_reports = 64;

    UseTable* next;
    std::atomic<bool> locked, has_thread;
    bool of_callbacks;
    u32 site_count, page_count;
    u32 poll_reports;  ///< since the latest runtime call
    std::array<u64, most_sites> site_instructions;
    std::array<HostAccessSite, most_sites> sites;
    std::array<u32, slot_count> slots;  ///< a hash table, by Key: 1 + the number of a page, or 0
    std::array<Key, most_used_pages> keys;
    std::array<UsedPage, most_used_pages> pages;

    void lock() {
        while (locked.exchange(true, std::memory_order_acquire)) ::sched_yield();
    }
    void unlock() { locked.store(false, std::memory_order_release); }

    /// The slot that has the key, or else the empty one where it belongs.
    [[gnu::always_inline]] u32 slot_of(u64 instruction, u64 page) const {
        const u32* const all = slots.data();
        for (u64 slot = (page / UsedPage::size + instruction * 0x9e37'79b1) % slot_count;;
             slot = (slot + 97) % slot_count) {
            const u32 entry = __atomic_load_n(all + slot, __ATOMIC_RELAXED);
            if (entry == 0 || (keys[entry - 1].page == page && keys[entry - 1].instruction == instruction))
                return static_cast<u32>(slot);
        }
    }

    void report() {
        if (page_count == 0) return;
        tell(UsedMemory{{number_of(sites.data()), site_count * sizeof(HostAccessSite)},
                        {number_of(pages.data()), page_count * sizeof(UsedPage)},
                        of_callbacks});
        for (u32 entry = 0; entry < page_count; ++entry) slots[keys[entry].slot] = 0;
        site_count = page_count = 0;
    }

    UsedPage& page_for(u64 instruction, u64 page, HostUse use) {
        if (const u32 entry = slots[slot_of(instruction, page)]; entry != 0) return pages[entry - 1];
        if (page_count == most_used_pages || site_count == most_sites) report();
        u32 site = 0;
        while (site < site_count && site_instructions[site] != instruction) ++site;
        // Gridlens takes a report's polls first, so what came before a poll goes in an earlier report.
        if (site == site_count && use == HostUse::Poll && site_count != 0 && poll_reports < most_poll_reports) {
            ++poll_reports;
            report();
            site = 0;
        }
        if (site == site_count) {
            site_instructions[site_count] = instruction;
            sites[site_count++] = {present_callers(), use};
        }
        keys[page_count] = {instruction, page, slot_of(instruction, page)};
        pages[page_count] = {page, site};
        slots[keys[page_count].slot] = page_count + 1;
        return pages[page_count++];
    }
};

std::atomic<UseTable*> use_tables = nullptr;
thread_local UseTable* own_table = nullptr;
/// Set while this thread holds a table's lock, which a signal handler or a wrapped function must not take again.
thread_local bool noting = false;

pthread_mutex_t registered_lock = PTHREAD_MUTEX_INITIALIZER;
u64 registered_count = 0;

UseTable* take_table() {
    for (UseTable* table = use_tables; table != nullptr; table = table->next) {
        if (table->of_callbacks == is_in_callback() && !table->has_thread.exchange(true)) return table;
    }
    void* const memory =
        ::mmap(nullptr, sizeof(UseTable), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) __builtin_abort();
    auto* const table = static_cast<UseTable*>(memory);
    table->has_thread = true;
    table->of_callbacks = is_in_callback();
    table->next = use_tables;
    while (!use_tables.compare_exchange_weak(table->next, table)) continue;
    return table;
}

/// A thread that ends leaves its table, with what it has noted, to the next.
void keep_until_thread_ends(UseTable* table) {
    static pthread_key_t key;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    ::pthread_once(&once, [] {
        ::pthread_key_create(&key, [](void* left) {
            own_table = nullptr;
            static_cast<UseTable*>(left)->has_thread = false;
        });
    });
    ::pthread_setspecific(key, own_table = table);
}

void report_table(UseTable& table) {
    if (noting) return;
    noting = true;
    table.lock();
    table.report();
    table.poll_reports = 0;
    table.unlock();
    noting = false;
}

/// The bits for `count` bytes from `offset` on, which stay within one word.
[[gnu::always_inline]] inline u64 bits_of(u64 offset, u64 count) { return ~u64{0} >> (64 - count) << (offset % 64); }

void note_new_use(u64 address, u64 bytes, HostUse use, u64 instruction) {
    if (noting || is_asking()) return;
    ++hook_counts.fresh;
    noting = true;
    if (own_table == nullptr) keep_until_thread_ends(take_table());
    own_table->lock();
    for (const u64 end = address + std::min(bytes, device_bytes); address < end;) {
        UsedPage& page = own_table->page_for(instruction, address - address % UsedPage::size, use);
        for (const u64 stop = std::min(end, page.address + UsedPage::size); address < stop;) {
            const u64 offset = address - page.address, count = std::min(stop - address, 64 - offset % 64);
            page.bytes[offset / 64] |= bits_of(offset, count);
            address += count;
        }
    }
    own_table->unlock();
    noting = false;
}

}  // namespace

void note_watched_use(u64 address, u64 bytes, HostUse use, const void* instruction) {
    const u64 key = number_of(instruction) | u64{static_cast<u8>(use)} << 62, offset = address % UsedPage::size;
    ++hook_counts.watched;
    if (const UseTable* const table = own_table; table != nullptr && bytes - 1 < 64 - offset % 64) {
        const u32 entry = table->slots[table->slot_of(key, address - offset)];
        const u64 bits = bits_of(offset, bytes);
        if (entry != 0 && (table->pages[entry - 1].bytes[offset / 64] & bits) == bits) return;
    }
    note_new_use(address, bytes, use, key);
}

void report_own_uses() {
    if (own_table != nullptr) report_table(*own_table);
}

void report_all_uses() {
    for (UseTable* table = use_tables; table != nullptr; table = table->next) report_table(*table);
}

void watch_registered(HostBytes bytes) {
    ::pthread_mutex_lock(&registered_lock);
    registered_begin = registered_count++ == 0 ? bytes.address : std::min<u64>(registered_begin, bytes.address);
    registered_end = std::max<u64>(registered_end, bytes.address + bytes.bytes);
    ::pthread_mutex_unlock(&registered_lock);
}

void unwatch_registered() {
    ::pthread_mutex_lock(&registered_lock);
    if (--registered_count == 0) registered_end = 0;
    ::pthread_mutex_unlock(&registered_lock);
}

}  // namespace gridlens::capture::standin
