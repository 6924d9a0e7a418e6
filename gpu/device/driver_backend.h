// A real GPU as a Backend: the first that the driver lists, which CUDA_VISIBLE_DEVICES can choose.
#pragma once

#include "gpu/device/backend.h"
#include "gpu/device/driver.h"
#include "gpu/device/pool.h"

namespace gridlens::device {

/// The GPU's context is current on the thread that made this object, for as long as the object lives.
class DriverBackend final : public Backend {
public:
    /// Throws Unsupported with the reason and the remedy.
    DriverBackend() = default;

    const GpuInfo& info() const override { return info_; }
    bool is_lost() const override;
    u64 free_bytes() const override;
    u64 idle_bytes() const override { return pool_.idle_bytes(); }
    void end_round() override { pool_.end_round(); }
    void free_idle() override { pool_.free_idle(); }
    Memory allocate(u64 bytes) override;
    void clear(u64 address, u64 bytes) override;
    void copy(u64 to, u64 from, u64 bytes) override;
    void upload(u64 address, std::span<const std::byte> bytes) override;
    void download(u64 address, std::span<std::byte> into) override;
    void peek(u64 address, std::span<std::byte> into) override;
    void fetch(u64 address, std::span<std::byte> into) const override;
    std::unique_ptr<SharedBuffer> share(u32 gl_buffer) override;
    std::vector<u64> map(std::span<SharedBuffer* const> shares) override;
    void unmap(std::span<SharedBuffer* const> shares) override;
    std::shared_ptr<LoadedModule> load(const ptx::Module& module) override;
    void launch(LoadedModule& code, const KernelCall& call) override;
    void wait(const Control& control, u64 alarm, const std::function<void()>& meanwhile = {}) override;

private:
    using Allocation = Handle<CUdeviceptr, &Driver::free>;
    using Stream = Handle<CUstream, &Driver::destroy_stream>;

    static Stream make_stream();
    CUcontext retain_context();
    CUstream stream() const { return stream_.get(); }

    GpuInfo info_;
    Handle<CUdevice, &Driver::release_context> device_;
    CUcontext context_ = retain_context();
    ContextScope scope_{context_};
    Stream stream_ = make_stream();
    Stream alarm_stream_ = make_stream();  ///< reaches a kernel while it runs
    Pool<Allocation> pool_;
};

}  // namespace gridlens::device
