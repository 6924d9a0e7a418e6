// Runs a job on an NVIDIA GPU. The driver is loaded at run time, so a computer without one is no error until open().
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "gpu/base/control.h"
#include "gpu/record/record.h"

namespace gridlens::device {

/// GL buffers for the record to be written into. The window supplies this, so that this module makes no GL call.
class GlBuffers {
public:
    virtual ~GlBuffers() = default;

    /// The most bytes that one buffer may hold: a power of two.
    virtual u64 page_bytes() const = 0;
    /// Throws Unsupported where there is no room.
    virtual u32 create(u64 bytes) = 0;
    virtual void destroy(u32 buffer) = 0;
    /// Called on whichever thread reads the record, through that thread's context.
    virtual void read(u32 buffer, u64 offset, std::span<std::byte> into) const = 0;
    /// Returns when every GL command of the calling thread's context is complete.
    virtual void finish() = 0;
};

struct GpuInfo {
    std::string name;
    int major = 0, minor = 0;  ///< compute capability
    u32 sm_count = 0;
    u64 memory_bytes = 0;
    int driver_version = 0;  ///< the newest CUDA that it runs: 13000 for 13.0
};

/// A Gpu is used and destroyed on one thread. If it has GlBuffers, their GL context is current there. Its records may
/// be read and dropped on any thread, and may outlive it, though then they can no longer be read.
class Gpu {
public:
    /// Throws Unsupported with the reason, and the remedy if there is one: no driver, no GPU, or either too old.
    /// Without `gl`, records are copied through the host.
    static std::unique_ptr<Gpu> open(std::shared_ptr<GlBuffers> gl = nullptr);
    virtual ~Gpu() = default;

    virtual const GpuInfo& info() const = 0;

    /// Why records are copied through the host; empty while they go straight into GL buffers.
    /// open() finds out by trying, and run() falls back by itself if the driver refuses later.
    virtual std::string interop_refusal() const = 0;

    /// Whatever the kernel does, the next run works. Throws Unsupported, with the source line, for an instruction that
    /// cannot be guarded; and, before allocating, for a job past a limit or too big for the GPU's memory.
    virtual Record run(const Job& job, Control& control) = 0;
};

/// Gpu::run() throws this when the driver has ended the context, as a display's watchdog does to a long kernel. That
/// Gpu is of no further use, and another can be opened only once it has gone.
struct GpuLost : Unsupported {
    using Unsupported::Unsupported;
};

/// Why the record must not be shown on this thread; empty if it may be. Running its job again gives a sound one.
/// The first call on a thread reads a stamp from each of the record's GL buffers, through that thread's GL context.
std::string flaw_in(const Record& record);

}  // namespace gridlens::device
