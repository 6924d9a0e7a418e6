#include "gpu/device/gpu.h"

#include <optional>

#include "gpu/device/driver_machine.h"
#include "gpu/device/interop.h"
#include "gpu/device/runner.h"

namespace gridlens::device {
namespace {

class DriverGpu final : public Gpu {
public:
    explicit DriverGpu(std::shared_ptr<GlBuffers> gl) {
        if (gl == nullptr) {
            refusal_ = "No GL buffers were offered for the record.";
            return;
        }
        try {
            interop_.emplace(machine_, std::move(gl));
            interop_->try_out();
        } catch (const InteropRefused& refused) {
            refusal_ = refused.what();
        }
    }

    const GpuInfo& info() const override { return machine_.info(); }
    std::string interop_refusal() const override { return refusal_; }

    Record run(const Job& job, Control& control) override {
        // Before the run, so that one that is cancelled counts too.
        machine_.end_round();
        if (interop_) interop_->end_round();
        Record record;
        try {
            record = run_on_best_canvas(job, control);
        } catch (const NoRoom&) {
            // The pools may be holding what it lacked, in other sizes.
            machine_.free_idle();
            if (interop_) interop_->free_idle();
            record = run_on_best_canvas(job, control);
        }
        record.device = info().name;
        record.sm_count = info().sm_count;
        return record;
    }

private:
    Record run_on_best_canvas(const Job& job, Control& control) {
        if (refusal_.empty()) {
            try {
                return runner_.run(job, *interop_, control);
            } catch (const InteropRefused& refused) {
                // The canvas stays, since earlier records still read through it.
                refusal_ = refused.what();
            }
        }
        HostCanvas canvas(machine_);
        return runner_.run(job, canvas, control);
    }

    DriverMachine machine_;
    std::optional<InteropCanvas> interop_;
    Runner runner_{machine_};
    std::string refusal_;
};

}  // namespace

std::unique_ptr<Gpu> Gpu::open(std::shared_ptr<GlBuffers> gl) { return std::make_unique<DriverGpu>(std::move(gl)); }

}  // namespace gridlens::device
