// A fixture that runs the GPU engine in each of its ways. Those that need a GPU skip, with the reason, without one.
#pragma once

#include <gtest/gtest.h>

#include <atomic>

#include "gpu/device/gpu.h"
#include "gpu/device/job_runner.h"

namespace gridlens::test {

enum class Way : u8 { Simulated, HostCopy, Interop, InteropTinyPages };

std::string way_name(const testing::TestParamInfo<Way>& way);

/// Counts the GL buffers that the engine makes, and can play a driver that runs out of them or refuses them.
struct WatchedBuffers final : device::GlBuffers {
    std::shared_ptr<device::GlBuffers> real;
    u64 made = 0, alive = 0;
    u64 most_alive = ~u64{0};
    bool unusable = false;
    std::atomic<bool> blind = false;  ///< reads give zeros

    u64 page_bytes() const override { return real->page_bytes(); }
    u32 create(u64 bytes) override {
        if (alive == most_alive) throw Unsupported("There is no room.");
        ++made;
        ++alive;
        return unusable ? 0 : real->create(bytes);
    }
    void destroy(u32 buffer) override {
        --alive;
        real->destroy(buffer);
    }
    void read(u32 buffer, u64 offset, std::span<std::byte> into) const override {
        real->read(buffer, offset, into);
        if (blind) std::ranges::fill(into, std::byte{});
    }
    void finish() override { real->finish(); }
};

class EngineTest : public testing::TestWithParam<Way> {
protected:
    void SetUp() override;

    Record run(const Job& job, Control& control);
    Record run(const Job& job);
    bool on_gpu() const { return GetParam() != Way::Simulated; }
    bool in_gl() const { return on_gpu() && GetParam() != Way::HostCopy; }

    std::shared_ptr<WatchedBuffers> buffers_ = std::make_shared<WatchedBuffers>();
    std::unique_ptr<device::Gpu> gpu_;

private:
    std::unique_ptr<device::Backend> backend_;
    std::optional<device::JobRunner> runner_;
};

}  // namespace gridlens::test
