// Bytes that a launch left behind, wherever they are: on the host, on the GPU or in GL buffers. A store's bytes never
// change.
#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens {

class Store {
public:
    virtual ~Store() = default;

    virtual u64 bytes() const = 0;

    /// Costs a round trip where the bytes are on a GPU, so ask for runs rather than single cells.
    virtual void read(u64 offset, std::span<std::byte> into) const = 0;

    /// The GL buffers that hold the bytes, gl_page_bytes() in each but the last. Empty if they are not in GL buffers.
    /// If they are, only a thread whose GL context shares them may read().
    virtual std::span<const u32> gl_pages() const { return {}; }
    virtual u64 gl_page_bytes() const { return 0; }

    /// The bytes themselves, if they are on the host in one piece; otherwise null.
    virtual const std::byte* host_data() const { return nullptr; }

    template <class Cell>
    std::vector<Cell> cells(u64 first, u64 count) const {
        std::vector<Cell> result(count);
        read(first * sizeof(Cell), std::as_writable_bytes(std::span(result)));
        return result;
    }

    template <class Cell>
    std::vector<Cell> cells() const {
        return cells<Cell>(0, bytes() / sizeof(Cell));
    }

    template <class Cell>
    Cell cell(u64 index) const {
        Cell result{};
        read(index * sizeof(Cell), std::as_writable_bytes(std::span(&result, 1)));
        return result;
    }

protected:
    void check_range(u64 offset, u64 count) const {
        if (offset > bytes() || count > bytes() - offset) throw std::out_of_range("read past the end of a record");
    }
};

/// Bytes in one piece of the host's memory. A derived class allocates and frees them.
class ContiguousStore : public Store {
public:
    ContiguousStore(const ContiguousStore&) = delete;
    ContiguousStore& operator=(const ContiguousStore&) = delete;

    u64 bytes() const final { return bytes_; }
    void read(u64 offset, std::span<std::byte> into) const final;
    const std::byte* host_data() const final { return data_; }

    // For the engine that fills the store.
    std::byte* data() { return data_; }
    template <class Cell>
    std::span<Cell> writable() {
        return {reinterpret_cast<Cell*>(data_), static_cast<std::size_t>(bytes_ / sizeof(Cell))};
    }

protected:
    /// Throws Unsupported if `memory` is null.
    ContiguousStore(void* memory, u64 bytes);

private:
    std::byte* data_;
    u64 bytes_;
};

/// Starts as zeros, and takes up memory only where it is written. Throws Unsupported if the memory is not there.
class HostStore final : public ContiguousStore {
public:
    explicit HostStore(u64 bytes);
    ~HostStore() override;
};

}  // namespace gridlens
