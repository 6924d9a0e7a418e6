#include "gpu/device/cell_storage.h"

namespace gridlens::device {
namespace {

std::shared_ptr<const Store> copy_to_host(Backend& backend, const Memory& memory) {
    auto store = std::make_shared<HostStore>(memory.bytes);
    backend.download(memory.address, store->writable<std::byte>());
    return store;
}

class HostCellArrays final : public CellArrays {
public:
    HostCellArrays(Backend& backend, u64 page_bytes, const std::vector<u64>& sizes)
        : backend_(backend), page_bytes_(page_bytes) {
        for (const u64 bytes : sizes) arrays_.push_back(backend.allocate(bytes));
    }

    std::vector<u64> pages(std::size_t array) const override {
        std::vector<u64> addresses;
        for (u64 at = 0; at < arrays_[array].bytes; at += page_bytes_) addresses.push_back(arrays_[array].address + at);
        return addresses;
    }

    std::vector<std::shared_ptr<const Store>> finish() override {
        std::vector<std::shared_ptr<const Store>> stores;
        stores.reserve(arrays_.size());
        for (const Memory& array : arrays_) stores.push_back(copy_to_host(backend_, array));
        return stores;
    }

private:
    Backend& backend_;
    u64 page_bytes_;
    std::vector<Memory> arrays_;
};

}  // namespace

std::unique_ptr<CellArrays> HostCellStorage::open(const std::vector<u64>& sizes) {
    return std::make_unique<HostCellArrays>(backend_, page_bytes_, sizes);
}

std::shared_ptr<const Store> HostCellStorage::keep(const Memory& values, bool /*final*/) {
    return copy_to_host(backend_, values);
}

}  // namespace gridlens::device
