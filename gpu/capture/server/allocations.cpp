#include "gpu/capture/server/allocations.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/error.h"
#include "gpu/base/text.h"

namespace gridlens::capture {
namespace {

/// The first allocations get room for any 32-bit index of a large element; a million more still fit after them.
u64 slack_at(u64 address) {
    const u64 used = address - arena_begin;
    return u64{1} << (used < u64{1} << 45 ? 37 : used < u64{3} << 44 ? 31 : 22);
}

}  // namespace

std::string Allocation::name() const {
    if (!source_name().empty()) return source_name();
    return made.line == 0 ? "an allocation" : "the memory allocated" + sources->on_line(made);
}

ByteSet& Allocation::writable_set() {
    if (set.use_count() != 1) set = std::make_shared<ByteSet>(*set);
    return const_cast<ByteSet&>(*set);
}

Allocation& Allocations::add(Allocation allocation) {
    if (allocation.kind != MemoryKind::Registered) {
        allocation.slack = slack_at(next_address_);
        allocation.address = next_address_ + allocation.slack;
        next_address_ = allocation.address + (ceil_div(allocation.bytes, 1U << 22) << 22) + allocation.slack;
        if (next_address_ > arena_end) {
            throw Unsupported("The program has made " + counted(by_address_.size(), "allocation") +
                              ", which is Gridlens's limit.");
        }
    }
    if (allocation.kind == MemoryKind::Device) device_bytes_ += allocation.bytes;
    has_registered |= allocation.kind == MemoryKind::Registered;
    allocation.sources = &sources_;
    const u64 address = allocation.address;
    return by_address_[address] = std::move(allocation);
}

void Allocations::free(Allocation& allocation, FileLine where) {
    if (allocation.kind == MemoryKind::Registered) {
        by_address_.erase(u64{allocation.address});
        return;
    }
    if (allocation.kind == MemoryKind::Device) device_bytes_ -= allocation.bytes;
    filled_bytes_ -= allocation.filled;
    allocation.freed = where;
    allocation.contents.reset();
    allocation.set.reset();
    allocation.touched.reset();
    allocation.unset.reset();
    allocation.pointer_search = {};
    allocation.unread.reset();
    allocation.known_pages = {};
    allocation.latest_use.reset();
    allocation.copied_out = {};
}

void Allocations::fill(Allocation& allocation, u64 bytes) {
    const u64 fresh = std::min(bytes, allocation.bytes - allocation.filled);
    allocation.filled += fresh;
    filled_bytes_ += fresh;
}

Allocation* Allocations::next_from(u64 pointer) {
    auto found = by_address_.upper_bound(pointer);
    if (found != by_address_.begin()) {
        const Allocation& before = std::prev(found)->second;
        if (pointer - before.address < before.bytes + before.slack) --found;
    }
    return found == by_address_.end() ? nullptr : &found->second;
}

Allocation* Allocations::aimed_at(u64 pointer) {
    Allocation* const next = next_from(pointer);
    return next != nullptr && pointer >= next->address - next->slack ? next : nullptr;
}

Allocation* Allocations::holding(u64 pointer) {
    Allocation* const allocation = aimed_at(pointer);
    return allocation != nullptr && !allocation->freed && allocation->holds(pointer) ? allocation : nullptr;
}

std::string Allocations::address_of_pointer_text(u64 first_word) {
    const Allocation* const held = holding(first_word);
    if (held == nullptr) return {};
    const std::string name = held->host_name.empty() ? "pointer" : held->host_name;
    return fmt::format(" It is the address of the variable that holds the pointer: pass `{0}`, not `&{0}`.", name);
}

}  // namespace gridlens::capture
