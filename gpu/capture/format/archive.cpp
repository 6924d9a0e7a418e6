#include "gpu/capture/format/archive.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "gpu/base/system.h"
#include "gpu/record/patched_store.h"

namespace gridlens::capture {
namespace {

/// How much is held before it goes to a sink or to a store.
constexpr u64 archive_piece_bytes = u64{64} << 10;

}  // namespace

std::string_view Archive::take(u64 most) {
    if (rest_.empty() && source_) rest_ = source_();
    const std::string_view piece = rest_.substr(0, std::min<u64>({most, left_, rest_.size()}));
    insist(!piece.empty());
    rest_.remove_prefix(piece.size());
    left_ -= piece.size();
    return piece;
}

bool Archive::at_end() { return left_ == 0 && rest_.empty() && (!source_ || source_().empty()); }

void Archive::flush() {
    if (!sink_) return;
    sink_(written_);
    written_.clear();
}

void Archive::number(u64& value) {
    if (!reads_) {
        u64 rest = value;
        for (; rest >= 0x80; rest >>= 7) written_ += static_cast<char>(rest | 0x80);
        written_ += static_cast<char>(rest);
        if (written_.size() >= archive_piece_bytes) flush();
        return;
    }
    value = 0;
    for (int shift = 0;; shift += 7) {
        insist(shift < 64);
        const auto byte = static_cast<u8>(take(1)[0]);
        value |= u64{byte & 0x7fU} << shift;
        if (byte < 0x80) return;
    }
}

std::size_t Archive::length(std::size_t size) {
    u64 count = size;
    number(count);
    insist(!reads_ || (count <= left_ && count == static_cast<std::size_t>(count)));
    return count;
}

void Archive::claim(u64 bytes) {
    constexpr u64 between_looks = u64{64} << 20;
    claimed_ += std::min(bytes, ~claimed_);
    if (!reads_ || claimed_ < between_looks) return;
    if (!has_room(std::exchange(claimed_, 0))) throw std::bad_alloc();
}

void Archive::raw(std::span<std::byte> bytes) {
    if (!reads_ && !bytes.empty()) written_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    while (reads_ && !bytes.empty()) {
        const std::string_view piece = take(bytes.size());
        std::memcpy(bytes.data(), piece.data(), piece.size());
        bytes = bytes.subspan(piece.size());
    }
}

template <class List>
void Archive::pass_bytes(List& list) {
    const std::size_t size = length(list.size());
    claim(size);
    // The list grows as its bytes come, since the length of all the bytes may be damaged too.
    for (std::size_t done = 0; done < size;) {
        const std::size_t end = reads_ ? done + std::min<std::size_t>(size - done, done + archive_piece_bytes) : size;
        if (reads_) list.resize(end);
        raw(std::as_writable_bytes(std::span(list)).subspan(std::exchange(done, end)));
    }
    if (reads_) list.resize(size);
}

void Archive::pass(std::string& text) { pass_bytes(text); }
void Archive::pass(std::vector<std::byte>& bytes) { pass_bytes(bytes); }

// shared = 0 | its number, from 1 | the next number, and then the object
template <class T>
bool Archive::is_first(std::shared_ptr<const T>& pointer, std::vector<std::shared_ptr<const T>>& known) {
    u64 which = reads_ || !pointer ? 0 : numbers_.try_emplace(pointer.get(), known.size() + 1).first->second;
    number(which);
    insist(which <= known.size() + 1);
    if (reads_ && which != 0 && which <= known.size()) pointer = known[which - 1];
    return which == known.size() + 1;
}

// earlier = 0 | the number of an object that the new one is stored as a change of. Format 4 added it.
template <class T>
std::shared_ptr<const T> Archive::pass_earlier(const std::vector<std::shared_ptr<const T>>& known) {
    u64 which = reads_ ? 0 : std::exchange(latest_[role_], known.size() + 1);
    if (has_format(4)) number(which);
    insist(which <= known.size());
    return which == 0 ? nullptr : known[which - 1];
}

// runs = a list of lengths, which are of a gap and of a run by turns
void Archive::pass_runs(std::vector<ByteRun>& runs, u64 size) {
    std::vector<u64> lengths;
    for (u64 at = 0; const ByteRun& run : runs)
        lengths.insert(lengths.end(), {run.first - std::exchange(at, run.end), run.end - run.first});
    pass(lengths);
    for (u64 at = 0, turn = 0; reads_ && turn < lengths.size(); at += lengths[turn++]) {
        insist(lengths[turn] <= size - at);
        if (turn % 2 == 1 && lengths[turn] != 0) runs.push_back({at, at + lengths[turn]});
    }
}

void Archive::write_run(const Store& store, ByteRun run) {
    for (u64 at = run.first; at < run.end; at += archive_piece_bytes) {
        const auto count = static_cast<std::size_t>(std::min(run.end - at, archive_piece_bytes));
        written_.resize(written_.size() + count);
        store.read(at, std::as_writable_bytes(std::span(written_).last(count)));
        if (written_.size() >= archive_piece_bytes) flush();
    }
}

// whole = length bytes
void Archive::pass_whole(std::shared_ptr<const Store>& store) {
    const std::size_t size = length(reads_ ? 0 : store->bytes());
    if (!reads_) return write_run(*store, {0, size});
    claim(size);
    largest_store_ = std::max<u64>(largest_store_, size);
    const auto made = std::make_shared<HostStore>(size);
    raw(made->writable<std::byte>());
    store = made;
}

// changes = runs, and then the bytes of each
void Archive::pass_changes(std::shared_ptr<const Store>& store, const std::shared_ptr<const Store>& earlier) {
    std::vector<ByteRun> runs = reads_ ? std::vector<ByteRun>() : differences(*store, *earlier);
    pass_runs(runs, earlier->bytes());
    if (!reads_) {
        for (const ByteRun& run : runs) write_run(*store, run);
        return;
    }
    const auto made = std::make_shared<PatchedStore>(earlier);
    std::vector<std::byte> piece;
    for (const ByteRun& run : runs) {
        for (u64 at = run.first; at < run.end; at += piece.size()) {
            piece.resize(std::min(run.end - at, archive_piece_bytes));
            claim(piece.size() + 2 * PatchedStore::page_bytes);
            raw(piece);
            made->write(at, piece);
        }
    }
    store = made;
}

// store = 0 whole | earlier changes
void Archive::pass(std::shared_ptr<const Store>& store) {
    role_ = {store ? &origin_of(*store) : nullptr, 0};
    if (!is_first(store, stores_)) return;
    const std::shared_ptr<const Store> earlier = pass_earlier(stores_);
    earlier ? pass_changes(store, earlier) : pass_whole(store);
    stores_.push_back(store);
}

// set = 0 size runs | earlier runs(of the bytes that it gains) runs(of those that it loses)
void Archive::pass(std::shared_ptr<const ByteSet>& set) {
    ++role_.second;
    if (!is_first(set, sets_)) return;
    if (const u64 latest = reads_ ? 0 : latest_[role_]; latest != 0 && sets_[latest - 1]->size() != set->size())
        latest_[role_] = 0;
    const std::shared_ptr<const ByteSet> earlier = pass_earlier(sets_);
    u64 size = earlier ? earlier->size() : reads_ ? 0 : set->size();
    if (!earlier) number(size);
    insist(!reads_ || size <= largest_store_);  // a buffer's contents come before its sets
    ByteSet made = earlier ? *earlier : ByteSet(size, false);
    std::vector<ByteRun> gained, lost;
    if (!reads_) std::tie(gained, lost) = std::pair(set->without(made), made.without(*set));
    pass_runs(gained, size);
    if (earlier) pass_runs(lost, size);
    if (reads_) {
        claim(std::min<u64>(size / 4, (gained.size() + lost.size()) * 4 * sizeof(ByteSet::Page)));
        made.add(gained);
        for (const ByteRun& run : lost) made.assign(run.first, run.end - run.first, false);
        set = std::make_shared<ByteSet>(std::move(made));
    }
    sets_.push_back(set);
}

}  // namespace gridlens::capture
