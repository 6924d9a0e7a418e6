// The taint of an array's bytes. Memory is used only for the pages to which a tainted value has been stored.
#pragma once

#include <algorithm>
#include <memory>

#include "gpu/sim/trackers/taint_rules.h"

namespace gridlens::sim {

class TaintMemory {
public:
    static constexpr u32 word_bytes = 4;

    /// The bytes of a word share one label.
    struct Word {
        u32 bits = 0;
        Label label = 0;
        u32 thread = 0, line = 0;  ///< of the latest tainted store
    };

    /// Null if the word that has this byte is clean.
    Word* find(u64 offset) const {
        const u64 page = offset / page_bytes;
        if (page >= pages_.size() || !pages_[page]) return nullptr;
        Word& word = (*pages_[page])[offset % page_bytes / word_bytes];
        return word.bits != 0 ? &word : nullptr;
    }

    Word& at(u64 offset) {
        const u64 page = offset / page_bytes;
        pages_.resize(std::max<u64>(pages_.size(), page + 1));
        if (!pages_[page]) pages_[page] = std::make_unique<TaintPage>();
        return (*pages_[page])[offset % page_bytes / word_bytes];
    }

    bool empty() const { return pages_.empty(); }

    /// Calls `each(offset, word)` for every tainted word, in order.
    template <class Each>
    void for_each(const Each& each) const {
        for (u64 page = 0; page < pages_.size(); ++page) {
            for (u64 offset = page * page_bytes; pages_[page] && offset < (page + 1) * page_bytes;
                 offset += word_bytes) {
                if (const Word* const word = find(offset)) each(offset, *word);
            }
        }
    }

private:
    static constexpr u64 page_bytes = 256;
    using TaintPage = std::array<Word, page_bytes / word_bytes>;

    std::vector<std::unique_ptr<TaintPage>> pages_;
};

}  // namespace gridlens::sim
