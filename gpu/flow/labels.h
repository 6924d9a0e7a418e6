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

    Label label(u64 offset) const {
        const u64 page = offset / page_bytes;
        return page < pages_.size() && pages_[page] ? (*pages_[page])[offset % page_bytes] : 0;
    }
    /// The labels from this byte to the end of its page.
    Label* at(u64 offset) {
        const u64 page = offset / page_bytes;
        if (page >= pages_.size()) pages_.resize(page + 1);
        if (!pages_[page]) pages_[page] = std::make_unique<Page>();
        return pages_[page]->data() + offset % page_bytes;
    }
    bool has_page(u64 offset) const { return offset / page_bytes < pages_.size() && pages_[offset / page_bytes]; }
    /// No byte from here on has a label.
    u64 end() const { return pages_.size() * page_bytes; }

private:
    using Page = std::array<Label, page_bytes>;
    std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace gridlens::flow
