#include "gpu/capture/server/host_memory.h"

#include <algorithm>

#include "gpu/capture/server/unset_check.h"
#include "gpu/record/patched_store.h"
#include "gpu/record/recycled_store.h"

namespace gridlens::capture {
namespace {

/// A piece of this size stays in the processor's cache while it is compared.
constexpr u64 host_piece_bytes = u64{256} << 10;

}  // namespace

void fetch(Child& child, Allocation& allocation) {
    if (!allocation.on_host() || allocation.freed) return;
    find_unseen_writes(child, allocation, 0, allocation.bytes);
    if (!allocation.contents || !is_on_host(*allocation.contents))
        allocation.contents = std::make_shared<HostStore>(allocation.bytes);
    RecycledStore room(std::min(allocation.bytes, host_piece_bytes));
    u64 changed = 0;
    for (u64 at = 0; at < allocation.bytes; at += host_piece_bytes) {
        const std::span piece = room.writable<std::byte>().first(std::min(allocation.bytes - at, host_piece_bytes));
        child.read(allocation.address + at, piece);
        const Store* const before = allocation.contents.get();
        // Once a few pieces in a row have changed, the rest is likely to.
        overwrite(allocation.contents, at, piece,
                  changed < 4 * host_piece_bytes ? piece.size() : allocation.bytes - at);
        changed = allocation.contents.get() == before ? 0 : changed + piece.size();
    }
}

void put_back(Child& child, Allocation& allocation, const std::shared_ptr<const Store>& contents) {
    // One message for near runs takes less time than one for each.
    constexpr u64 joined_gap = u64{16} << 10;
    const std::shared_ptr<const Store> before = std::exchange(allocation.contents, contents);
    if (&origin_of(*before) != &origin_of(*contents)) allocation.pointer_search = {};
    if (!allocation.on_host()) return;
    const std::vector<ByteRun> runs = differences(*before, *contents);
    for (auto next = runs.begin(); next != runs.end();) {
        ByteRun run = *next;
        for (; next != runs.end() && next->first <= run.end + joined_gap; ++next) run.end = next->end;
        for (u64 at = run.first; at < run.end; at += host_piece_bytes)
            child.write(allocation.address + at,
                        contents->cells<std::byte>(at, std::min(run.end - at, host_piece_bytes)));
    }
}

}  // namespace gridlens::capture
