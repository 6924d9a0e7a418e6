// Where a launch's cells are written, and how they become a record's stores.
#pragma once

#include <memory>
#include <vector>

#include "gpu/device/backend.h"
#include "gpu/record/record.h"

namespace gridlens::device {

/// Arrays of cells that kernels may write for as long as this lives. They are not cleared.
class CellArrays {
public:
    virtual ~CellArrays() = default;

    /// The device address of each page of one array.
    virtual std::vector<u64> pages(std::size_t array) const = 0;
    /// Ends the writing, and gives a store for each array.
    virtual std::vector<std::shared_ptr<const Store>> finish() = 0;
};

class CellStorage {
public:
    virtual ~CellStorage() = default;

    virtual Engine engine() const = 0;
    /// A power of two.
    virtual u64 page_bytes() const = 0;
    /// What is kept on the GPU for later arrays, apart from the backend's own pool.
    virtual u64 idle_bytes() const { return 0; }
    /// `sizes` are in bytes.
    virtual std::unique_ptr<CellArrays> open(const std::vector<u64>& sizes) = 0;
    /// What `values` holds now. `final` promises that nothing writes it again.
    virtual std::shared_ptr<const Store> keep(const Memory& values, bool final) = 0;
};

/// Plain device memory, copied to HostStores at the end.
class HostCellStorage final : public CellStorage {
public:
    explicit HostCellStorage(Backend& backend, u64 page_bytes = u64{1} << 32)
        : backend_(backend), page_bytes_(page_bytes) {}

    Engine engine() const override { return Engine::GpuHostCopy; }
    u64 page_bytes() const override { return page_bytes_; }
    std::unique_ptr<CellArrays> open(const std::vector<u64>& sizes) override;
    std::shared_ptr<const Store> keep(const Memory& values, bool final) override;

private:
    Backend& backend_;
    u64 page_bytes_;
};

}  // namespace gridlens::device
