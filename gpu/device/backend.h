// What the engine needs from a GPU: memory, and launches that run in the order they are given. The driver is one
// implementation. The tests have another on the simulator, so that the engine's logic runs without a GPU.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gpu/base/control.h"
#include "gpu/device/gpu.h"
#include "gpu/launch/launch.h"
#include "gpu/ptx/module.h"

namespace gridlens::device {

/// Device memory, held while a copy of this lives. It may be dropped on any thread.
struct Memory {
    u64 address = 0, bytes = 0;
    std::shared_ptr<const void> lease;
};

/// The GPU is out of memory.
struct NoRoom : Unsupported {
    using Unsupported::Unsupported;
};

/// GL buffers cannot be shared with the GPU; a copy through the host still works.
struct InteropRefused : Unsupported {
    using Unsupported::Unsupported;
};

/// A GL buffer that a backend can map.
class SharedBuffer {
public:
    virtual ~SharedBuffer() = default;
};

/// A module that is ready to launch.
class LoadedModule {
public:
    virtual ~LoadedModule() = default;
};

struct KernelCall {
    std::string entry;
    LaunchShape shape;
    std::vector<std::vector<std::byte>> arguments;
    u64 stack_bytes = 0;  ///< what recursion may use, on top of the kernel's own frame
    /// Whether shared memory may pass 48 KiB, as the padding between the instrumenter's arrays can make it.
    bool more_shared = false;
};

class Backend {
public:
    virtual ~Backend() = default;

    virtual const GpuInfo& info() const = 0;
    /// Whether an error has ended the context, so that every call now fails.
    virtual bool is_lost() const = 0;

    /// The memory that no program has allocated. Finding out may be slow.
    virtual u64 free_bytes() const = 0;
    /// The memory that is kept for later allocations.
    virtual u64 idle_bytes() const = 0;
    /// Before each run: gives back memory that has been idle for a few.
    virtual void end_round() = 0;
    virtual void free_idle() = 0;

    /// Aligned to 256 bytes, and not cleared. Throws NoRoom.
    virtual Memory allocate(u64 bytes) = 0;
    virtual void clear(u64 address, u64 bytes) = 0;
    virtual void copy(u64 to, u64 from, u64 bytes) = 0;
    virtual void upload(u64 address, std::span<const std::byte> bytes) = 0;
    /// Waits for all earlier work.
    virtual void download(u64 address, std::span<std::byte> into) = 0;
    /// Waits for nothing, so it sees what a kernel has done so far.
    virtual void peek(u64 address, std::span<std::byte> into) = 0;
    /// For memory that nothing writes any more. Only this function may be called on any thread.
    virtual void fetch(u64 address, std::span<std::byte> into) const = 0;

    // share(), map() and unmap() throw InteropRefused or NoRoom.
    virtual std::unique_ptr<SharedBuffer> share(u32 gl_buffer) = 0;
    /// The address of each buffer, which holds until unmap(). GL must leave them alone meanwhile.
    virtual std::vector<u64> map(std::span<SharedBuffer* const> shares) = 0;
    /// Waits for all earlier work.
    virtual void unmap(std::span<SharedBuffer* const> shares) = 0;

    virtual std::shared_ptr<LoadedModule> load(const ptx::Module& module) = 0;
    virtual void launch(LoadedModule& code, const KernelCall& call) = 0;

    /// Waits for all earlier work. If `control` is cancelled meanwhile, it sets the 32 bits at `alarm`, which
    /// ends an instrumented kernel, and throws Cancelled once the backend is idle. During a long wait it calls
    /// `meanwhile`, if there is one, some twenty times a second.
    virtual void wait(const Control& control, u64 alarm, const std::function<void()>& meanwhile = {}) = 0;
};

/// The GPU engine on `backend`. Without `gl`, records are copied through the host.
std::unique_ptr<Gpu> gpu_on(std::unique_ptr<Backend> backend, std::shared_ptr<GlBuffers> gl);

template <class T>
std::vector<T> download(Backend& backend, u64 address, u64 count) {
    std::vector<T> items(count);
    backend.download(address, std::as_writable_bytes(std::span(items)));
    return items;
}

template <class T>
Memory upload(Backend& backend, const std::vector<T>& items) {
    Memory memory = backend.allocate(items.size() * sizeof(T));
    backend.upload(memory.address, std::as_bytes(std::span(items)));
    return memory;
}

inline Memory allocate_cleared(Backend& backend, u64 bytes) {
    Memory memory = backend.allocate(bytes);
    backend.clear(memory.address, bytes);
    return memory;
}

}  // namespace gridlens::device
