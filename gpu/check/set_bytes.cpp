#include "gpu/check/set_bytes.h"

#include <algorithm>
#include <bit>

#include "gpu/record/bit_words.h"

namespace gridlens::check {

SetBytes::SetBytes(std::shared_ptr<const ByteSet> first)
    : first_(std::move(first)), size_(first_->size()), count_(first_->count()), pages_(ceil_div(size_, page_bytes)) {}

bool SetBytes::has_all(u64 first, u64 bytes) const {
    bool all = true;
    for_each_word(first, bytes, [&](u64 word, u64 mask) {
        if (!all) return;
        all = pages_[word / page_words] == unchanged
                  ? first_->count() != 0 && first_->has_all(word * 64 + std::countr_zero(mask), ones(mask))
                  : (word_at(word) & mask) == mask;
    });
    return all;
}

bool SetBytes::has_any(u64 first, u64 bytes) const {
    bool any = first_->has_any(first, bytes);
    for_each_word(first, bytes, [&](u64 word, u64 mask) {
        any |= pages_[word / page_words] != unchanged && (word_at(word) & mask) != 0;
    });
    return any;
}

bool SetBytes::has_each(std::span<const i64> firsts, u64 bytes) const {
    if (changed_.empty()) return first_->has_each(firsts, bytes);
    return std::ranges::all_of(firsts, [&](u64 first) {
        if (pages_[first / page_bytes] == unchanged) return first_->has_all(first, bytes);
        return ~(word_at(first / 64) >> first % 64) << (64 - bytes) == 0;
    });
}

void SetBytes::open(u64 page) {
    if (free_.empty()) {
        free_.push_back(static_cast<u32>(bits_.size()));
        bits_.emplace_back();
    }
    Bits& bits = bits_[free_.back()];
    pages_[page] = first_place + free_.back();
    free_.pop_back();
    changed_.push_back(static_cast<u32>(page));

    const u64 start = page * page_bytes, bytes = std::min<u64>(size_ - start, page_bytes);
    const u64 set = first_->count() == 0 ? 0 : first_->count_in(start, bytes);
    bits = {.unset = bytes - set};
    if (set != 0) bits.words = first_->page(page);
}

[[gnu::always_inline]] inline void SetBytes::add_bits(u64 word, u64 mask) {
    u32& page = pages_[word / page_words];
    if (page == all_set) return;
    if (page == unchanged) open(word / page_words);
    Bits& bits = bits_[page - first_place];
    const u64 fresh = ones(mask & ~bits.words[word % page_words]);
    bits.words[word % page_words] |= mask;
    count_ += fresh;
    bits.unset -= fresh;
    if (bits.unset != 0) return;
    free_.push_back(page - first_place);
    page = all_set;
}

void SetBytes::add_range(u64 first, u64 bytes) {
    for_each_word(first, bytes, [this](u64 word, u64 mask) { add_bits(word, mask); });
}

void SetBytes::add(const SetBytes& other) {
    for (const u32 page : other.changed_) {
        const u64 start = u64{page} * page_bytes, bytes = std::min<u64>(size_ - start, page_bytes);
        if (pages_[page] == unchanged && other.pages_[page] == all_set) {
            pages_[page] = all_set;
            changed_.push_back(page);
            count_ += bytes - first_->count_in(start, bytes);
            continue;
        }
        for_each_word(start, bytes, [&](u64 word, u64 mask) { add_bits(word, other.word_at(word) & mask); });
    }
}

void SetBytes::reset() {
    for (const u32 page : changed_) pages_[page] = unchanged;
    changed_.clear();
    bits_.clear();
    free_.clear();
    count_ = first_->count();
}

std::shared_ptr<const ByteSet> SetBytes::result() const {
    if (count_ == first_->count()) return first_;
    if (full()) return nullptr;
    const auto set = std::make_shared<ByteSet>(*first_);
    for (const u32 page : changed_) {
        const u64 start = u64{page} * page_bytes;
        if (pages_[page] == all_set) {
            set->add(start, std::min<u64>(size_ - start, page_bytes));
        } else {
            set->set_page(page, bits_[pages_[page] - first_place].words);
        }
    }
    return set;
}

}  // namespace gridlens::check
