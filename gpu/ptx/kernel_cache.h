// Keeps what has been worked out about a kernel for as long as its Program lives.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "gpu/ptx/program.h"

namespace gridlens::ptx {

template <class Key, class Value>
class KernelCache {
public:
    /// Calls `make()`, which returns a unique_ptr, only the first time. Any thread may call it.
    template <class Make>
    const Value& get(const std::shared_ptr<const Program>& program, const Key& key, const Make& make) {
        const std::scoped_lock lock(mutex_);
        std::erase_if(programs_, [](const auto& item) { return item.first.expired(); });
        std::unique_ptr<const Value>& value = programs_[program][key];
        if (!value) value = make();
        return *value;
    }

private:
    std::mutex mutex_;
    std::map<std::weak_ptr<const Program>, std::map<Key, std::unique_ptr<const Value>>, std::owner_less<>> programs_;
};

}  // namespace gridlens::ptx
