#include "gpu/record/store.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "gpu/base/error.h"
#include "gpu/base/text.h"

namespace gridlens {
namespace {

constexpr u64 mapped_from = u64{4} << 20;

}  // namespace

HostStore::HostStore(u64 bytes) : bytes_(bytes) {
    void* memory = nullptr;
    if (bytes < mapped_from) {
        memory = std::calloc(std::max<u64>(bytes, 1), 1);
    } else {
        memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) memory = nullptr;
        // Faulting in 4 KiB at a time would cost more than running the kernel.
        if (memory != nullptr) ::madvise(memory, bytes, MADV_HUGEPAGE);
    }
    if (memory == nullptr) throw Unsupported(fmt::format("This computer has no room for {} more.", byte_size(bytes)));
    data_ = static_cast<std::byte*>(memory);
}

HostStore::~HostStore() {
    if (bytes_ < mapped_from) {
        std::free(data_);
    } else {
        ::munmap(data_, bytes_);
    }
}

void HostStore::read(u64 offset, std::span<std::byte> into) const {
    if (offset > bytes_ || into.size() > bytes_ - offset) throw std::out_of_range("read past the end of a record");
    std::copy_n(data_ + offset, into.size(), into.begin());
}

}  // namespace gridlens
