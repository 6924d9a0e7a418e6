#include "gpu/capture/server/allocations.h"

#include <algorithm>
#include <cctype>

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

std::span<std::byte> Allocation::writable() {
    if (contents.use_count() != 1 || dynamic_cast<const HostStore*>(contents.get()) == nullptr) {
        const auto copy = std::make_shared<HostStore>(bytes);
        contents->read(0, copy->writable<std::byte>());
        contents = copy;
    }
    return const_cast<HostStore&>(static_cast<const HostStore&>(*contents)).writable<std::byte>();
}

ByteSet& Allocation::writable_set() {
    if (set.use_count() != 1) set = std::make_shared<ByteSet>(*set);
    return const_cast<ByteSet&>(*set);
}

Allocation& Allocations::add(Allocation allocation) {
    if (allocation.kind != MemoryKind::Registered) {
        next_address_ = std::max(next_address_, arena_begin);
        allocation.slack = slack_at(next_address_);
        allocation.address = next_address_ + allocation.slack;
        next_address_ = allocation.address + (ceil_div(allocation.bytes, 1U << 22) << 22) + allocation.slack;
        if (next_address_ > arena_end) {
            throw Unsupported("The program has made " + counted(by_address_.size(), "allocation") +
                              ", which is Gridlens's limit.");
        }
    }
    if (allocation.kind == MemoryKind::Device) device_bytes_ += allocation.bytes;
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

std::string name_of(const Allocation& allocation, const Capture& capture) {
    if (!allocation.host_name.empty()) return allocation.host_name;
    if (!allocation.view.name.empty()) return allocation.view.name;
    return allocation.made.line == 0 ? "an allocation"
                                     : "the memory allocated" + on_line_text(capture, allocation.made);
}

std::string quoted_name_of(const Allocation& allocation, const Capture& capture) {
    const std::string name = name_of(allocation, capture);
    return allocation.host_name.empty() && allocation.view.name.empty() ? name : '`' + name + '`';
}

std::string allocated_name(std::string_view line, std::string_view function) {
    const std::size_t call = line.find(function);
    // Of two calls on one line, it is not known which this is.
    if (call == std::string_view::npos || line.find(std::string(function) + '(', call + 1) != std::string_view::npos)
        return {};
    line.remove_prefix(call);
    line = line.substr(0, line.find(','));
    // Without an &, the name is only that of a wrapper's parameter.
    const std::size_t sign = line.rfind('&');
    if (sign == std::string_view::npos) return {};
    std::string name(line.substr(sign + 1));
    std::erase_if(name, [](char c) { return c == ' ' || c == '\t' || c == '(' || c == ')'; });
    return name;
}

std::string argument_name(std::string_view line, std::string_view function, int wanted) {
    const std::size_t call = line.find(function);
    if (call == std::string_view::npos || line.find(std::string(function) + '(', call + 1) != std::string_view::npos)
        return {};
    std::string name;
    int depth = 0, argument = 0;
    for (const char c : line.substr(call + function.size())) {
        depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
        argument += c == ',' && depth == 1 ? 1 : 0;
        if (argument == wanted && depth == 1 && (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_')) {
            name += c;
        } else if (!name.empty()) {
            break;
        }
    }
    return name.ends_with("_cast") || name.starts_with("cudaMemcpy") ? "" : name;
}

}  // namespace gridlens::capture
