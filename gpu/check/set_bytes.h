// Which bytes of an array are set: those that were to begin with, and those stored since. Only the pages that are
// partly stored to have a bit for each byte, so the cost follows the stores and not the size of the array.
#pragma once

#include <memory>

#include "gpu/record/byte_set.h"

namespace gridlens::check {

/// Ranges are given as in a ByteSet, and are not empty.
class SetBytes {
public:
    explicit SetBytes(std::shared_ptr<const ByteSet> first);

    u64 size() const { return size_; }
    bool full() const { return count_ == size_; }
    bool has_all(u64 first, u64 bytes) const;
    bool has_any(u64 first, u64 bytes) const;
    /// `bytes` is a power of two up to 64, and each range is aligned to it.
    bool has_each(std::span<const i64> firsts, u64 bytes) const;

    [[gnu::always_inline]] void add(u64 first, u64 bytes) {
        const u32 page = pages_[first / page_bytes];
        if (bytes != 64 || first % 64 != 0 || page < first_place) return add_range(first, bytes);
        Bits& bits = bits_[page - first_place];
        u64& word = bits.words[first / 64 % page_words];
        if (word != 0 || bits.unset == 64) return add_range(first, bytes);
        word = ~u64{0};
        bits.unset -= 64;
        count_ += 64;
    }
    /// Adds what was added to `other`, which began with the same bytes.
    void add(const SetBytes& other);
    /// Goes back to the first set.
    void reset();

    /// The first set itself if nothing was added; otherwise null if all the bytes are set.
    std::shared_ptr<const ByteSet> result() const;

private:
    static constexpr u32 page_bytes = ByteSet::page_bytes, page_words = page_bytes / 64;
    static constexpr u32 unchanged = 0, all_set = 1, first_place = 2;

    struct Bits {
        ByteSet::Page words{};
        u64 unset = 0;
    };

    /// The bits of a word whose page is not `unchanged`.
    u64 word_at(u64 word) const {
        const u32 page = pages_[word / page_words];
        return page == all_set ? ~u64{0} : bits_[page - first_place].words[word % page_words];
    }
    void add_range(u64 first, u64 bytes);
    void open(u64 page);
    void add_bits(u64 word, u64 mask);

    std::shared_ptr<const ByteSet> first_;
    u64 size_, count_;
    std::vector<u32> pages_;  ///< unchanged, all_set, or first_place + a place in `bits_`
    std::vector<u32> changed_;
    std::vector<Bits> bits_;
    std::vector<u32> free_;  ///< places
};

}  // namespace gridlens::check
