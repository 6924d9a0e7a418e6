// The last few results of a costly function. A window draws the same picture many times, and a page's layout tries
// many.
#pragma once

#include <algorithm>
#include <list>
#include <memory>

namespace gridlens::picture {

/// Which shared object this is. It does not keep the object alive, and no later object can be taken for it.
struct Identity {
    std::weak_ptr<const void> owner;
    bool operator==(const Identity& other) const {
        return !owner.owner_before(other.owner) && !other.owner.owner_before(owner);
    }
};

/// For one thread at a time.
template <class Key, class Value, std::size_t most>
class Recent {
public:
    template <class Make>
    Value get(const Key& key, const Make& make) {
        auto found = std::ranges::find(entries_, key, &Entry::first);
        if (found == entries_.end()) found = entries_.emplace(found, key, make());
        entries_.splice(entries_.begin(), entries_, found);
        if (entries_.size() > most) entries_.pop_back();
        return found->second;
    }

private:
    using Entry = std::pair<Key, Value>;
    std::list<Entry> entries_;  ///< the latest first
};

}  // namespace gridlens::picture
