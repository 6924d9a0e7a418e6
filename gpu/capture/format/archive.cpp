#include "gpu/capture/format/archive.h"

#include <cstring>
#include <utility>

#include "gpu/base/system.h"

namespace gridlens::capture {

void Archive::number(u64& value) {
    if (!reads_) {
        u64 rest = value;
        for (; rest >= 0x80; rest >>= 7) written_ += static_cast<char>(rest | 0x80);
        written_ += static_cast<char>(rest);
        return;
    }
    value = 0;
    for (int shift = 0;; shift += 7) {
        insist(!rest_.empty() && shift < 64);
        const auto byte = static_cast<u8>(rest_[0]);
        rest_.remove_prefix(1);
        value |= u64{byte & 0x7fU} << shift;
        if (byte < 0x80) return;
    }
}

std::size_t Archive::length(std::size_t size) {
    u64 count = size;
    number(count);
    insist(!reads_ || count <= rest_.size());
    return count;
}

void Archive::claim(u64 bytes) {
    constexpr u64 between_looks = u64{64} << 20;
    claimed_ += bytes;
    if (!reads_ || claimed_ < between_looks) return;
    if (!has_room(std::exchange(claimed_, 0))) throw std::bad_alloc();
}

void Archive::raw(std::span<std::byte> bytes) {
    if (bytes.empty()) return;
    if (reads_) {
        std::memcpy(bytes.data(), rest_.data(), bytes.size());
        rest_.remove_prefix(bytes.size());
    } else {
        written_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    }
}

void Archive::pass(std::string& text) {
    const std::size_t size = length(text.size());
    if (reads_) text.resize(size);
    raw(std::as_writable_bytes(std::span(text)));
}

void Archive::pass(std::vector<std::byte>& bytes) {
    const std::size_t size = length(bytes.size());
    if (reads_) bytes.resize(size);
    raw(bytes);
}

// shared = 0 | its number, from 1 | the next number, and then the object
template <class T>
bool Archive::is_first(std::shared_ptr<const T>& pointer, std::vector<std::shared_ptr<const T>>& known) {
    u64 which = reads_ || !pointer ? 0 : numbers_.try_emplace(pointer.get(), known.size() + 1).first->second;
    number(which);
    insist(which <= known.size() + 1);
    if (reads_ && which != 0 && which <= known.size()) pointer = known[which - 1];
    return which == known.size() + 1;
}

void Archive::pass(std::shared_ptr<const Store>& store) {
    if (!is_first(store, stores_)) return;
    const std::size_t size = length(reads_ ? 0 : store->bytes());
    if (reads_) {
        claim(size);
        largest_store_ = std::max<u64>(largest_store_, size);
        const auto made = std::make_shared<HostStore>(size);
        raw(made->writable<std::byte>());
        store = made;
    } else {
        written_.resize(written_.size() + size);
        store->read(0, std::as_writable_bytes(std::span(written_).last(size)));
    }
    stores_.push_back(store);
}

// set = size runs; the runs' lengths are of bytes outside it and in it by turns
void Archive::pass(std::shared_ptr<const ByteSet>& set) {
    if (!is_first(set, sets_)) return;
    u64 size = reads_ ? 0 : set->size();
    std::vector<u64> runs;
    for (u64 at = 0; at < size; at += runs.back()) runs.push_back(set->find(at, runs.size() % 2 == 0) - at);
    (*this)(size, runs);
    if (reads_) {
        insist(size <= largest_store_);  // a buffer's contents come before its sets
        claim(size / 8);
        const auto made = std::make_shared<ByteSet>(size, false);
        for (u64 at = 0, run = 0; run < runs.size(); at += runs[run++]) {
            insist(runs[run] <= size - at);
            if (run % 2 == 1) made->add(at, runs[run]);
        }
        set = made;
    }
    sets_.push_back(set);
}

}  // namespace gridlens::capture
