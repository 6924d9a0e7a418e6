#include "gpu/record/store.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "gpu/base/error.h"
#include "gpu/base/system.h"
#include "gpu/base/text.h"

namespace gridlens {

constexpr u64 mapped_from = u64{4} << 20;

ContiguousStore::ContiguousStore(void* memory, u64 bytes) : data_(static_cast<std::byte*>(memory)), bytes_(bytes) {
    if (memory == nullptr) throw Unsupported(fmt::format("This computer has no room for {} more.", byte_size(bytes)));
}

void ContiguousStore::read(u64 offset, std::span<std::byte> into) const {
    check_range(offset, into.size());
    std::copy_n(data_ + offset, into.size(), into.begin());
}

HostStore::HostStore(u64 bytes)
    : ContiguousStore(bytes < mapped_from ? std::calloc(std::max<u64>(bytes, 1), 1) : map_pages(bytes), bytes) {}

HostStore::~HostStore() {
    if (bytes() < mapped_from) {
        std::free(data());
    } else {
        unmap_pages(data(), bytes());
    }
}

}  // namespace gridlens
