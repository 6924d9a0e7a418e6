// The stores of a record that stays on the GPU: cells in GL buffers, and values in CUDA's memory.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <shared_mutex>
#include <thread>

#include "gpu/device/backend.h"

namespace gridlens::device {

/// What stores read through. A store may outlive its GPU, and then finds the connection cut.
class GpuConnection {
public:
    GpuConnection(const Backend& backend, const GlBuffers& gl) : backend_(&backend), gl_(&gl) {}

    // Both reads throw Unsupported once the connection is cut.
    void read_memory(u64 address, std::span<std::byte> into);
    void read_buffer(u32 buffer, u64 offset, std::span<std::byte> into);

    /// Waits for reads under way. The first reason stays.
    void cut(const std::string& reason);
    /// Empty until the connection is cut.
    std::string cut_because();

    /// Set once a GL buffer has lacked its stamp.
    std::atomic<bool> distrusted = false;

private:
    std::shared_lock<std::shared_mutex> hold();

    std::shared_mutex mutex_;
    const Backend* backend_;
    const GlBuffers* gl_;
    std::string cut_because_;
};

inline constexpr const char* unstamped_text =
    "OpenGL did not get what CUDA wrote, so records are now copied through the host.";

class DeviceStore final : public Store {
public:
    DeviceStore(std::shared_ptr<GpuConnection> connection, Memory memory)
        : connection_(std::move(connection)), memory_(std::move(memory)) {}

    u64 bytes() const override { return memory_.bytes; }
    void read(u64 offset, std::span<std::byte> into) const override;

private:
    std::shared_ptr<GpuConnection> connection_;
    Memory memory_;
};

/// Each page has a stamp after its cells, which CUDA writes last and no other launch has.
class GlStore final : public Store {
public:
    GlStore(std::shared_ptr<GpuConnection> connection, u64 bytes, u64 page_bytes, u64 stamp)
        : connection_(std::move(connection)), bytes_(bytes), page_bytes_(page_bytes), stamp_(stamp) {}

    void add_page(u32 name, std::shared_ptr<const void> lease);
    u64 stamp() const { return stamp_; }
    u64 stamp_offset(std::size_t page) const { return std::min(page_bytes_, bytes_ - page * page_bytes_); }
    /// As flaw_in() gives it.
    std::string flaw() const;

    u64 bytes() const override { return bytes_; }
    std::span<const u32> gl_pages() const override { return names_; }
    u64 gl_page_bytes() const override { return page_bytes_; }
    /// Throws InteropRefused if there is a flaw. A picture reads the same few cells in every frame, and each read of GL
    /// is a round trip, so the surroundings of the latest small reads are kept.
    void read(u64 offset, std::span<std::byte> into) const override;

private:
    struct Piece {
        u64 offset;
        std::vector<std::byte> bytes;
    };

    void read_pages(u64 offset, std::span<std::byte> into) const;

    std::shared_ptr<GpuConnection> connection_;
    u64 bytes_, page_bytes_, stamp_;
    std::vector<u32> names_;
    std::vector<std::shared_ptr<const void>> leases_;
    mutable std::atomic<std::thread::id> stamps_seen_by_;
    mutable std::mutex pieces_mutex_;
    mutable std::deque<Piece> pieces_;
};

}  // namespace gridlens::device
