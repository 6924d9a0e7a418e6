#include "gpu/device/interop.h"

#include <chrono>

namespace gridlens::device {
namespace {

class MappedCellArrays final : public CellArrays {
public:
    /// `shares` has the pages of all the stores, in order.
    MappedCellArrays(Backend& backend, GlBuffers& gl, std::vector<std::shared_ptr<const GlStore>> stores,
                     std::vector<SharedBuffer*> shares)
        : backend_(backend), gl_(gl), stores_(std::move(stores)), shares_(std::move(shares)) {
        if (!shares_.empty()) addresses_ = backend_.map(shares_);
    }
    MappedCellArrays(const MappedCellArrays&) = delete;
    MappedCellArrays& operator=(const MappedCellArrays&) = delete;
    ~MappedCellArrays() override {
        try {
            unmap();
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the run has failed, with a reason of its own
        }
    }

    std::vector<u64> pages(std::size_t array) const override {
        std::size_t first = 0;
        for (std::size_t before = 0; before < array; ++before) first += stores_[before]->gl_pages().size();
        const auto own = std::span(addresses_).subspan(first, stores_[array]->gl_pages().size());
        return {own.begin(), own.end()};
    }

    std::vector<std::shared_ptr<const Store>> finish() override {
        auto address = addresses_.begin();
        for (const auto& store : stores_) {
            const u64 stamp = store->stamp();
            for (std::size_t page = 0; page < store->gl_pages().size(); ++page)
                backend_.upload(*address++ + store->stamp_offset(page), std::as_bytes(std::span(&stamp, 1)));
        }
        unmap();
        // Unmapping orders only this thread's GL context after the kernels, and the window draws with another.
        gl_.finish();
        return {stores_.begin(), stores_.end()};
    }

private:
    void unmap() {
        if (!shares_.empty()) backend_.unmap(std::exchange(shares_, {}));
    }

    Backend& backend_;
    GlBuffers& gl_;
    std::vector<std::shared_ptr<const GlStore>> stores_;
    std::vector<SharedBuffer*> shares_;
    std::vector<u64> addresses_;
};

/// A buffer may hold the stamps of earlier launches, or of another program's.
u64 new_stamp() { return mix(std::chrono::steady_clock::now().time_since_epoch().count()) | 1; }

}  // namespace

InteropCellStorage::InteropCellStorage(Backend& backend, std::shared_ptr<GlBuffers> gl)
    : backend_(backend), gl_(std::move(gl)), connection_(std::make_shared<GpuConnection>(backend, *gl_)) {}

InteropCellStorage::~InteropCellStorage() {
    connection_->cut("This record can no longer be read: its GPU has been closed.");
}

InteropCellStorage::GlPage InteropCellStorage::make_page(u64 bytes) {
    u32 name = 0;
    try {
        name = gl_->create(bytes + sizeof(ThreadCell));  // with room for a stamp
    } catch (const Unsupported& full) {
        throw NoRoom(full.what());
    }
    GlPage page{{gl_.get(), DestroyBuffer{name}}};
    // GL may put off giving the buffer its memory and clearing that, which must not come after CUDA's writes.
    gl_->finish();
    page.share = backend_.share(name);
    return page;
}

std::unique_ptr<CellArrays> InteropCellStorage::open(const std::vector<u64>& sizes) {
    const u64 full = page_bytes(), stamp = new_stamp();
    std::vector<std::shared_ptr<const GlStore>> stores;
    std::vector<SharedBuffer*> shares;
    for (const u64 bytes : sizes) {
        auto store = std::make_shared<GlStore>(connection_, bytes, full, stamp);
        for (u64 at = 0; at < bytes; at += full) {
            const u64 size = std::min(stepped_size(bytes - at), full);
            auto [page, lease] = pool_.take(size, [this](u64 wanted) { return make_page(wanted); });
            store->add_page(page->buffer.get_deleter().name, std::move(lease));
            shares.push_back(page->share.get());
        }
        stores.push_back(std::move(store));
    }
    return std::make_unique<MappedCellArrays>(backend_, *gl_, std::move(stores), std::move(shares));
}

std::shared_ptr<const Store> InteropCellStorage::keep(const Memory& values, bool final) {
    if (final) return std::make_shared<DeviceStore>(connection_, values);
    Memory copy = backend_.allocate(values.bytes);
    backend_.copy(copy.address, values.address, values.bytes);
    return std::make_shared<DeviceStore>(connection_, std::move(copy));
}

void InteropCellStorage::try_out() { open({sizeof(ThreadCell)})->finish().front()->cell<ThreadCell>(0); }

}  // namespace gridlens::device
