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

/// A GL buffer that a machine can map.
class Share {
public:
    virtual ~Share() = default;
};

/// A module that is ready to launch.
class Code {
public:
    virtual ~Code() = default;
};

struct KernelCall {
    std::string entry;
    LaunchShape shape;
    std::vector<std::vector<std::byte>> arguments;
    u64 stack_bytes = 0;  ///< what recursion may use, on top of the kernel's own frame
    /// Whether shared memory may pass 48 KiB, as the padding between the instrumenter's arrays can make it.
    bool more_shared = false;
};

class Machine {
public:
    virtual ~Machine() = default;

    virtual const GpuInfo& info() const = 0;
    /// Whether an error has ended its context, so that every call now fails.
    virtual bool is_lost() const = 0;

    /// What nobody has allocated, this program or another. It may be slow to find out.
    virtual u64 free_bytes() const = 0;
    /// What it keeps for later allocations.
    virtual u64 idle_bytes() const = 0;
    /// Before each run: gives back memory that has been idle for a few.
    virtual void end_round() = 0;
    virtual void free_idle() = 0;

    /// Aligned to 256 bytes, and not cleared. Throws NoRoom.
    virtual Memory allocate(u64 bytes) = 0;
    virtual void clear(u64 address, u64 bytes) = 0;
    virtual void copy(u64 to, u64 from, u64 bytes) = 0;
    virtual void upload(u64 address, std::span<const std::byte> bytes) = 0;
    /// Waits for everything before it.
    virtual void download(u64 address, std::span<std::byte> into) = 0;
    /// Waits for nothing, so it sees what a kernel has done so far.
    virtual void peek(u64 address, std::span<std::byte> into) = 0;
    /// For memory that nothing writes any more. It alone may be called on any thread.
    virtual void fetch(u64 address, std::span<std::byte> into) const = 0;

    // These three throw InteropRefused or NoRoom.
    virtual std::unique_ptr<Share> share(u32 gl_buffer) = 0;
    /// The address of each, which holds until unmap(). GL must leave them alone meanwhile.
    virtual std::vector<u64> map(std::span<Share* const> shares) = 0;
    /// Waits for everything before it.
    virtual void unmap(std::span<Share* const> shares) = 0;

    virtual std::shared_ptr<Code> load(const ptx::Module& module) = 0;
    virtual void launch(Code& code, const KernelCall& call) = 0;

    /// Waits for everything before it. If `control` is cancelled meanwhile, it sets the 32 bits at `alarm`, which
    /// ends an instrumented kernel, and throws Cancelled once the machine is idle. During a long wait it calls
    /// `meanwhile`, if there is one, some twenty times a second.
    virtual void wait(const Control& control, u64 alarm, const std::function<void()>& meanwhile = {}) = 0;
};

template <class T>
std::vector<T> download(Machine& machine, u64 address, u64 count) {
    std::vector<T> items(count);
    machine.download(address, std::as_writable_bytes(std::span(items)));
    return items;
}

template <class T>
Memory upload(Machine& machine, const std::vector<T>& items) {
    Memory memory = machine.allocate(items.size() * sizeof(T));
    machine.upload(memory.address, std::as_bytes(std::span(items)));
    return memory;
}

inline Memory allocate_cleared(Machine& machine, u64 bytes) {
    Memory memory = machine.allocate(bytes);
    machine.clear(memory.address, bytes);
    return memory;
}

}  // namespace gridlens::device
