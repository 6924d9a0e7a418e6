#include "gpu/device/gpu.h"

#include <fmt/format.h>

#include <optional>

#include "gpu/device/driver_backend.h"
#include "gpu/device/interop.h"
#include "gpu/device/job_runner.h"

namespace gridlens::device {
namespace {

class BackendGpu final : public Gpu {
public:
    BackendGpu(std::unique_ptr<Backend> backend, std::shared_ptr<GlBuffers> gl) : backend_(std::move(backend)) {
        if (gl == nullptr) {
            refusal_ = "No GL buffers were offered for the record.";
            return;
        }
        try {
            interop_.emplace(*backend_, std::move(gl));
            interop_->try_out();
        } catch (const InteropRefused& refused) {
            refusal_ = refused.what();
        }
    }

    const GpuInfo& info() const override { return backend_->info(); }
    std::string interop_refusal() const override {
        return refusal_.empty() && interop_->connection().distrusted ? unstamped_text : refusal_;
    }

    Record run(const Job& job, Control& control) override {
        try {
            Record record = run_making_room(job, control);
            record.device = info().name;
            record.sm_count = info().sm_count;
            return record;
        } catch (const Unsupported& error) {
            if (!backend_->is_lost()) throw;
            const std::string reason = fmt::format("The driver has shut Gridlens out of the GPU. {}", error.what());
            if (interop_) interop_->connection().cut(reason);
            throw GpuLost(reason);
        }
    }

private:
    Record run_making_room(const Job& job, Control& control) {
        // Before the run, so that one that is cancelled counts too.
        backend_->end_round();
        if (interop_) interop_->end_round();
        try {
            return run_on_best_storage(job, control);
        } catch (const NoRoom&) {
            // The pools may be holding what it lacked, in other sizes.
            backend_->free_idle();
            if (interop_) interop_->free_idle();
            return run_on_best_storage(job, control);
        }
    }

    Record run_on_best_storage(const Job& job, Control& control) {
        if (interop_refusal().empty()) {
            try {
                return runner_.run(job, *interop_, control);
            } catch (const InteropRefused& refused) {
                // The storage stays, since earlier records still read through it.
                refusal_ = refused.what();
            }
        }
        HostCellStorage storage(*backend_);
        return runner_.run(job, storage, control);
    }

    std::unique_ptr<Backend> backend_;
    std::optional<InteropCellStorage> interop_;
    JobRunner runner_{*backend_};
    std::string refusal_;
};

}  // namespace

std::unique_ptr<Gpu> gpu_on(std::unique_ptr<Backend> backend, std::shared_ptr<GlBuffers> gl) {
    return std::make_unique<BackendGpu>(std::move(backend), std::move(gl));
}

std::unique_ptr<Gpu> Gpu::open(std::shared_ptr<GlBuffers> gl) { return gpu_on(open_driver_backend(), std::move(gl)); }

}  // namespace gridlens::device
