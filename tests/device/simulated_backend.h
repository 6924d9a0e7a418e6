// A Backend on the simulator, and GL buffers in plain memory, so that the GPU engine's own code runs with no GPU.
#pragma once

#include <map>

#include "gpu/device/backend.h"

namespace gridlens::test {

/// What a simulated backend shares its buffers with. A test changes the last three to play a faulty driver.
struct SimulatedDriver final : device::GlBuffers {
    std::map<u32, std::vector<std::byte>> buffers;
    u32 names = 0;
    u64 free_bytes = u64{1} << 30;
    std::function<bool(u32)> drops;  ///< whether what was written into this buffer never gets to GL
    bool lost = false;

    u64 page_bytes() const override { return 16 << 10; }
    u32 create(u64 bytes) override;
    void destroy(u32 buffer) override { buffers.erase(buffer); }
    void read(u32 buffer, u64 offset, std::span<std::byte> into) const override;
    void finish() override {}
};

/// Fresh memory holds rubbish, and a launch throws if it does anything that would crash or hang a GPU.
std::unique_ptr<device::Backend> make_simulated_backend(
    std::shared_ptr<SimulatedDriver> driver = std::make_shared<SimulatedDriver>());

}  // namespace gridlens::test
