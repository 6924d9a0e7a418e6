// Labels, which stand for sets of values, and a label for each byte of an array.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::flow {

/// 0 for no value, 1 + a ValueId for one value, or `union_flag` + the number of a union of two earlier labels.
using Label = u32;
inline constexpr Label union_flag = 1U << 31;

/// Takes memory only for the pages that have been asked for.
class ByteLabels {
public:
    /// An aligned access of a kernel never leaves its page.
    static constexpr u64 page_bytes = 256;

    /// The labels from this byte to the end of its page; null if the page has none.
    const Label* find(u64 offset) const {
        const auto page = static_cast<std::size_t>(offset / page_bytes);
        return page < pages_.size() && pages_[page] ? pages_[page]->data() + offset % page_bytes : nullptr;
    }
    Label label(u64 offset) const {
        const Label* const found = find(offset);
        return found != nullptr ? *found : 0;
    }
    /// Like find(), but makes the page.
    Label* at(u64 offset) {
        const u64 page = offset / page_bytes;
        if (page >= pages_.size()) pages_.resize(page + 1);
        if (!pages_[page]) pages_[page] = std::make_unique<Page>();
        return pages_[page]->data() + offset % page_bytes;
    }
    /// No byte from here on has a label.
    u64 end() const { return pages_.size() * page_bytes; }

private:
    using Page = std::array<Label, page_bytes>;
    std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace gridlens::flow
