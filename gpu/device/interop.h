// CUDA-OpenGL interop: GL buffers that stay registered with CUDA, and are mapped while a launch writes its cells.
#pragma once

#include <memory>
#include <vector>

#include "gpu/device/cell_storage.h"
#include "gpu/device/pool.h"
#include "gpu/device/shared_stores.h"

namespace gridlens::device {

class InteropCellStorage final : public CellStorage {
public:
    InteropCellStorage(Backend& backend, std::shared_ptr<GlBuffers> gl);
    InteropCellStorage(const InteropCellStorage&) = delete;
    InteropCellStorage& operator=(const InteropCellStorage&) = delete;
    ~InteropCellStorage() override;

    /// Writes a stamp through CUDA and reads it through GL. Throws InteropRefused.
    void try_out();

    Engine engine() const override { return Engine::GpuInterop; }
    u64 page_bytes() const override { return gl_->page_bytes(); }
    u64 idle_bytes() const override { return pool_.idle_bytes(); }
    std::unique_ptr<CellArrays> open(const std::vector<u64>& sizes) override;
    std::shared_ptr<const Store> keep(const Memory& values, bool final) override;

    void end_round() { pool_.end_round(); }
    void free_idle() { pool_.free_idle(); }
    GpuConnection& connection() const { return *connection_; }

private:
    struct DestroyBuffer {
        u32 name;
        void operator()(GlBuffers* gl) const { gl->destroy(name); }
    };
    struct GlPage {
        std::unique_ptr<GlBuffers, DestroyBuffer> buffer;
        std::unique_ptr<SharedBuffer> share;
    };
    GlPage make_page(u64 bytes);

    Backend& backend_;
    std::shared_ptr<GlBuffers> gl_;
    std::shared_ptr<GpuConnection> connection_;
    Pool<GlPage> pool_;
};

}  // namespace gridlens::device
