#include "gpu/sim/memory.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstring>

#include "gpu/base/error.h"
#include "gpu/base/system.h"
#include "gpu/base/text.h"
#include "gpu/sim/decode/decode.h"

namespace gridlens::sim {
namespace {

/// A buffer before the first launch.
class FilledStore final : public Store {
public:
    FilledStore(Buffer buffer, u64 number) : buffer_(std::move(buffer)), number_(number) {}

    u64 bytes() const override { return buffer_.bytes(); }

    void read(u64 offset, std::span<std::byte> into) const override {
        check_range(offset, into.size());
        if (into.empty()) return;
        const u64 size = buffer_.type.bytes;
        const u64 first = offset / size, count = ceil_div(offset + into.size(), size) - first;
        if (count * size == into.size()) return write_elements(first, count, into.data());
        std::vector<std::byte> whole(count * size);
        write_elements(first, count, whole.data());
        std::memcpy(into.data(), &whole[offset % size], into.size());
    }

private:
    /// With constants for arguments, fill_bits() shrinks to the one case.
    template <Fill fill, ScalarKind kind>
    void write_words(u64 first, u64 count, std::byte* to) const {
        const u64 number = number_;
        const auto write = [=](u32 done, u32 at) {
            // The compiler can then tell that an index fits in an int, which it converts four at a time.
            const u32 index = (static_cast<u32>(first) + done + at) % (2 * most_elements);
            const auto bits = static_cast<u32>(fill_bits(fill, kind, 4, number, index, 0));
            std::memcpy(to + u64{4} * done + u64{4} * at, &bits, 4);
        };
        constexpr u32 page_words = Segment::page_bytes / 4;
        u32 done = 0;
        for (; done + page_words <= count; done += page_words) {
#pragma GCC unroll 4
            for (u32 at = 0; at < page_words; ++at) write(done, at);
        }
        for (u32 at = 0; done + at < count; ++at) write(done, at);
    }

    template <ScalarKind kind>
    void write_words(u64 first, u64 count, std::byte* to) const {
        if (buffer_.fill == Fill::Ones) write_words<Fill::Ones, kind>(first, count, to);
        if (buffer_.fill == Fill::Index) write_words<Fill::Index, kind>(first, count, to);
        if (buffer_.fill == Fill::Random) write_words<Fill::Random, kind>(first, count, to);
    }

    void write_elements(u64 first, u64 count, std::byte* to) const {
        const ValueType& type = buffer_.type;
        const bool zeros = buffer_.fill == Fill::Unset || buffer_.fill == Fill::Zeros;
        if (!zeros && type.bytes == 4 && type.is_scalar()) {
            const ScalarKind kind = type.scalars[0].kind;
            if (kind == ScalarKind::Float) return write_words<ScalarKind::Float>(first, count, to);
            if (kind == ScalarKind::Signed || kind == ScalarKind::Unsigned)
                return write_words<ScalarKind::Signed>(first, count, to);
        }
        std::memset(to, 0, count * type.bytes);
        for (u64 number = 0; !zeros && number < type.scalars.size(); ++number) {
            const Scalar& scalar = type.scalars[number];
            for (u64 at = 0; at < count; ++at) {
                const u64 bits = fill_bits(buffer_.fill, scalar.kind, scalar.bytes, number_, first + at, number);
                std::memcpy(to + at * type.bytes + scalar.offset, &bits, std::min(scalar.bytes, 8U));
            }
        }
    }

    Buffer buffer_;
    u64 number_;
};

/// A module's variable before the first launch.
class InitializedStore final : public Store {
public:
    InitializedStore(std::shared_ptr<const ptx::Program> program, const ptx::Variable& variable)
        : program_(std::move(program)), variable_(variable) {}

    u64 bytes() const override { return variable_.space == ptx::Space::Shared ? 0 : variable_.bytes(); }

    void read(u64 offset, std::span<std::byte> into) const override {
        check_range(offset, into.size());
        const u64 size = std::max(ptx::type_bytes(variable_.type), 1U);
        for (u64 at = 0; at < into.size(); ++at) {
            const u64 entry = (offset + at) / size, byte = (offset + at) % size;
            const u64 bits = entry < variable_.initial.size() && byte < 8 ? bits_of(variable_.initial[entry]) : 0;
            into[at] = static_cast<std::byte>(bits >> (8 * (byte % 8)));
        }
    }

private:
    u64 bits_of(const ptx::Initializer& entry) const {
        if (entry.symbol.empty()) return entry.bits;
        const u64 address = symbol_address(program_->module, entry.symbol).value_or(0) + entry.bits;
        return entry.mask == 0 ? address : (address & entry.mask) >> std::countr_zero(entry.mask);
    }

    std::shared_ptr<const ptx::Program> program_;
    const ptx::Variable& variable_;
};

}  // namespace

void Segment::allocate() {
    if (store_) return;
    store_ = std::make_shared<RecycledStore>(source_->bytes());
    data_ = store_->data();
    loaded_.assign(ceil_div(source_->bytes(), page_bytes), 0);
    groups_.assign(ceil_div(source_->bytes(), group_bytes), GroupState::Unused);
}

void Segment::load(u64 first_page, u64 end_page) {
    allocate();
    for (u64 page = first_page; page < end_page; ++page) {
        if (is_loaded(page)) continue;
        const u64 group_end = std::min<u64>((page / group_pages + 1) * group_pages, loaded_.size());
        const bool goes_on = page != 0 && is_loaded(page - 1);
        const std::atomic_ref state(groups_[page / group_pages]);
        while (state.exchange(GroupState::Loading, std::memory_order_acquire) == GroupState::Loading) yield_thread();
        try {
            load_in_group(page, goes_on ? group_end : std::min(end_page, group_end));
        } catch (...) {
            state = GroupState::Used;
            throw;
        }
        state.store(GroupState::Used, std::memory_order_release);
    }
}

void Segment::load_in_group(u64 first_page, u64 end_page) {
    for (u64 page = first_page; page < end_page; ++page) {
        u64 end = page;
        while (end < end_page && !is_loaded(end)) ++end;
        if (end == page) continue;
        const u64 start = page * page_bytes, bytes = std::min(end * page_bytes, store_->bytes()) - start;
        source_->read(start, {data_ + start, static_cast<std::size_t>(bytes)});
        for (; page < end; ++page) std::atomic_ref(loaded_[page]).store(1, std::memory_order_release);
    }
}

template <class Each>
void Segment::for_each_loaded(const Each& each) const {
    const auto* const states = reinterpret_cast<const u8*>(groups_.data());
    for (u64 group = 0; group < groups_.size(); ++group) {
        const void* const used = std::memchr(states + group, static_cast<u8>(GroupState::Used), groups_.size() - group);
        if (used == nullptr) return;
        group = static_cast<const u8*>(used) - states;
        for (u64 page = group * group_pages; page < std::min<u64>((group + 1) * group_pages, loaded_.size()); ++page) {
            if (loaded_[page] != 0) each(page * page_bytes, std::min((page + 1) * page_bytes, store_->bytes()));
        }
    }
}

std::byte* Segment::complete(const Control& control) {
    constexpr u64 pages_at_once = 8192;
    allocate();
    for (u64 page = 0; page < loaded_.size(); page += pages_at_once) {
        control.throw_if_cancelled();
        load(page, std::min<u64>(page + pages_at_once, loaded_.size()));
    }
    written_ = is_complete_ = true;
    return data_;
}

std::shared_ptr<const Store> Segment::copy() const {
    if (!written_) return source_;
    const auto copy = std::make_shared<PatchedStore>(source_);
    bool changed = false;
    for_each_loaded([&](u64 first, u64 end) { changed |= copy->write(first, {data_ + first, data_ + end}); });
    return changed ? copy : source_;
}

std::shared_ptr<const Store> Segment::snapshot() {
    if (!store_ || !written_) return source_;
    const bool is_wanted_whole = is_complete_;
    u64 loaded = 0;
    if (!is_wanted_whole) for_each_loaded([&loaded](u64 first, u64 end) { loaded += end - first; });
    if (!is_wanted_whole && loaded < store_->bytes() / 2) {
        *this = Segment(copy());
    } else {
        complete();
        *this = Segment(is_wanted_whole || first_difference(*store_, *source_) ? store_ : source_);
    }
    return source_;
}

Snapshot initial_memory(const Job& job) {
    Snapshot stores;
    for (const Buffer& buffer : job.buffers) {
        stores.push_back(buffer.contents ? buffer.contents : std::make_shared<FilledStore>(buffer, stores.size()));
    }
    for (const ptx::Variable& variable : job.program->module.variables) {
        const std::size_t number = stores.size() - job.buffers.size();
        const auto given = number < job.variables.size() ? job.variables[number] : nullptr;
        stores.push_back(given ? given : std::make_shared<InitializedStore>(job.program, variable));
    }
    return stores;
}

Snapshot Memory::snapshot() {
    Snapshot stores;
    for (Segment& segment : segments) stores.push_back(segment.snapshot());
    return stores;
}

void require_room(u64 bytes) {
    // Asking the system takes longer than a small launch, so an answer stands for a moment.
    using Clock = std::chrono::steady_clock;
    thread_local u64 granted = 0;
    thread_local Clock::time_point granted_until;
    if (bytes <= granted && Clock::now() < granted_until) return;
    if (!has_room(bytes)) {
        throw Unsupported(fmt::format("Simulating this needs {} of memory, and {}.", byte_size(bytes), memory_limit()));
    }
    granted = bytes;
    granted_until = Clock::now() + std::chrono::milliseconds(10);
}

}  // namespace gridlens::sim
