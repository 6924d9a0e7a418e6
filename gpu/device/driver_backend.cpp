#include "gpu/device/driver_backend.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <chrono>
#include <thread>

#include "gpu/base/text.h"
#include "gpu/device/attached.h"
#include "gpu/device/driver.h"
#include "gpu/device/pool.h"
#include "gpu/ptx/print.h"

namespace gridlens::device {
namespace {

constexpr u64 default_shared_limit = 48 << 10;

struct DriverModule final : LoadedModule {
    explicit DriverModule(CUmodule loaded) : module(loaded) {}
    Handle<CUmodule, &Driver::unload_module> module;
};

struct RegisteredBuffer final : SharedBuffer {
    explicit RegisteredBuffer(CUgraphicsResource registered) : resource(registered) {}
    Handle<CUgraphicsResource, &Driver::unregister_resource> resource;
};

std::vector<CUgraphicsResource> resources_of(std::span<SharedBuffer* const> shares) {
    std::vector<CUgraphicsResource> resources;
    resources.reserve(shares.size());
    for (const SharedBuffer* share : shares)
        resources.push_back(static_cast<const RegisteredBuffer*>(share)->resource.get());
    return resources;
}

void check_interop(CUresult result, std::string_view action) {
    if (result == CUDA_SUCCESS) return;
    if (result == CUDA_ERROR_OUT_OF_MEMORY) throw NoRoom(fmt::format("The GPU has no room to {}.", action));
    throw InteropRefused(fmt::format(
        "The CUDA driver would not {}: {}. That is usual under WSL2, and where another GPU draws the window.", action,
        error_text(result)));
}

/// The driver gives every thread a stack that fits the kernel's frames, unless the kernel is recursive.
void reserve_stack(CUfunction function, u64 recursion_bytes) {
    int frame = 0;
    std::size_t limit = 0;
    check(driver().get_function_attribute(&frame, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function), "size the stack");
    check(driver().get_limit(&limit, CU_LIMIT_STACK_SIZE), "size the stack");
    if (limit >= frame + recursion_bytes) return;
    check(driver().set_limit(CU_LIMIT_STACK_SIZE, frame + recursion_bytes), "reserve stacks for a recursive kernel");
}

class DriverBackend final : public Backend {
public:
    const GpuInfo& info() const override { return info_; }
    u64 idle_bytes() const override { return pool_.idle_bytes(); }
    void end_round() override { pool_.end_round(); }
    void free_idle() override { pool_.free_idle(); }

    // Only the errors that end a context come back from every later call.
    bool is_lost() const override { return driver().wait_for_stream(stream()) != CUDA_SUCCESS; }

    u64 free_bytes() const override {
        std::size_t free = 0, total = 0;
        check(driver().free_memory(&free, &total), "tell how much memory is free");
        return free;
    }

    Memory allocate(u64 bytes) override {
        auto [allocation, lease] = pool_.take(stepped_size(bytes), [this](u64 size) {
            CUdeviceptr address = 0;
            const CUresult result = driver().allocate(&address, size);
            if (result == CUDA_ERROR_OUT_OF_MEMORY) {
                throw NoRoom(fmt::format("The {} has no room for {} more.", info_.name, byte_size(size)));
            }
            check(result, "allocate memory");
            return Allocation(address);
        });
        return {allocation->get(), bytes, std::move(lease)};
    }

    void copy(u64 to, u64 from, u64 bytes) override {
        if (bytes != 0) check(driver().copy(to, from, bytes, stream()), "copy memory");
    }

    void clear(u64 address, u64 bytes) override {
        if (bytes != 0) check(driver().set_bytes(address, 0, bytes, stream()), "clear memory");
    }

    void upload(u64 address, std::span<const std::byte> bytes) override {
        // The driver stages pageable memory before it returns, so `bytes` may go at once.
        if (!bytes.empty()) check(driver().upload(address, bytes.data(), bytes.size(), stream()), "copy to the GPU");
    }

    void download(u64 address, std::span<std::byte> into) override {
        if (!into.empty()) check(driver().download(into.data(), address, into.size(), stream()), "copy from the GPU");
        check(driver().wait_for_stream(stream()), "copy from the GPU");
    }

    void peek(u64 address, std::span<std::byte> into) override {
        check(driver().download(into.data(), address, into.size(), alarm_stream_.get()), "copy from the GPU");
        check(driver().wait_for_stream(alarm_stream_.get()), "copy from the GPU");
    }

    void fetch(u64 address, std::span<std::byte> into) const override {
        if (into.empty()) return;
        const ContextScope scope(context_);
        check(driver().download_now(into.data(), address, into.size()), "copy from the GPU");
    }

    std::unique_ptr<SharedBuffer> share(u32 gl_buffer) override {
        CUgraphicsResource resource = nullptr;
        check_interop(driver().register_buffer(&resource, gl_buffer, CU_GRAPHICS_REGISTER_FLAGS_NONE),
                      "register a GL buffer");
        return std::make_unique<RegisteredBuffer>(resource);
    }

    std::vector<u64> map(std::span<SharedBuffer* const> shares) override {
        std::vector<CUgraphicsResource> resources = resources_of(shares);
        check_interop(driver().map_resources(static_cast<unsigned>(resources.size()), resources.data(), stream()),
                      "map a GL buffer");
        std::vector<u64> addresses;
        for (CUgraphicsResource resource : resources) {
            CUdeviceptr address = 0;
            std::size_t bytes = 0;
            const CUresult result = driver().mapped_pointer(&address, &bytes, resource);
            if (result != CUDA_SUCCESS) unmap(shares);
            check_interop(result, "map a GL buffer");
            addresses.push_back(address);
        }
        return addresses;
    }

    void unmap(std::span<SharedBuffer* const> shares) override {
        std::vector<CUgraphicsResource> resources = resources_of(shares);
        check_interop(driver().unmap_resources(static_cast<unsigned>(resources.size()), resources.data(), stream()),
                      "unmap a GL buffer");
        check(driver().wait_for_stream(stream()), "finish the record");
    }

    std::shared_ptr<LoadedModule> load(const ptx::Module& module) override {
        std::array<char, 2048> log{};
        // A block of 1,024 threads allows 64 registers a thread. With fewer, more warps wait for memory at once. With
        // 32, the guard's long way spills, and takes more than twice as long.
        std::array options = {CU_JIT_MAX_REGISTERS, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
        std::array<void*, 3> values = {std::bit_cast<void*>(u64{48}), log.data(), std::bit_cast<void*>(log.size() - 1)};
        CUmodule loaded = nullptr;
        const CUresult result =
            driver().load_module(&loaded, ptx::print(module).c_str(), options.size(), options.data(), values.data());
        if (result != CUDA_SUCCESS) {
            throw Unsupported(fmt::format("The CUDA driver could not compile the instrumented kernel: {}. {}",
                                          error_text(result), log.data()));
        }
        return std::make_shared<DriverModule>(loaded);
    }

    void launch(LoadedModule& code, const KernelCall& call) override {
        CUfunction function = nullptr;
        check(driver().get_function(&function, static_cast<DriverModule&>(code).module.get(), call.entry.c_str()),
              "find the kernel");
        if (call.stack_bytes != 0) reserve_stack(function, call.stack_bytes);
        const auto& [grid, block, shared_bytes] = call.shape;
        if (call.more_shared && shared_bytes > default_shared_limit) {
            check(driver().set_function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                  static_cast<int>(shared_bytes)),
                  "reserve shared memory");
        }
        std::vector<void*> arguments;
        arguments.reserve(call.arguments.size());
        for (const auto& bytes : call.arguments) arguments.push_back(const_cast<std::byte*>(bytes.data()));
        check(driver().launch(function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                              static_cast<u32>(shared_bytes), stream(), arguments.data(), nullptr),
              "launch the kernel");
    }

    void wait(const Control& control, u64 alarm, const std::function<void()>& meanwhile) override {
        using namespace std::chrono_literals;
        const auto start = std::chrono::steady_clock::now();
        auto looked = start;
        CUresult state = driver().query_stream(stream());
        for (; state == CUDA_ERROR_NOT_READY && !control.cancelled(); state = driver().query_stream(stream())) {
            const auto now = std::chrono::steady_clock::now();
            // Most kernels end sooner than a sleep would.
            if (now - start > 5ms) std::this_thread::sleep_for(200us);
            if (!meanwhile || now - looked < 50ms) continue;
            meanwhile();
            looked = now;
        }
        if (state == CUDA_ERROR_NOT_READY) {
            // A copy, because a memset is a kernel and would wait for a free SM.
            const u32 set = ~0U;
            check(driver().upload(alarm, &set, sizeof set, alarm_stream_.get()), "stop the kernel");
            check(driver().wait_for_stream(alarm_stream_.get()), "stop the kernel");
            state = driver().wait_for_stream(stream());
        }
        check(state, "run the kernel");
        control.throw_if_cancelled();
    }

private:
    using Allocation = Handle<CUdeviceptr, &Driver::free>;
    using Stream = Handle<CUstream, &Driver::destroy_stream>;

    /// Sets `info_` and `context_`.
    CUdevice open_device() {
        require_usable_gpu();
        const model::GpuModel gpu = attached_gpu();
        info_ = {gpu.name, gpu.major, gpu.minor, gpu.sms};
        CUdevice device = 0;
        check(driver().version(&info_.driver_version), "tell its version");
        check(driver().device(&device, 0), "find a GPU");
        check(driver().device_memory(&info_.memory_bytes, device), "describe the GPU");
        check(driver().retain_context(&context_, device), "open the GPU");
        return device;
    }

    static Stream make_stream() {
        // Non-blocking, so that another thread can read an earlier record while a kernel runs.
        CUstream stream = nullptr;
        check(driver().create_stream(&stream, CU_STREAM_NON_BLOCKING), "make a stream");
        return Stream(stream);
    }

    CUstream stream() const { return stream_.get(); }

    GpuInfo info_;
    CUcontext context_ = nullptr;
    Handle<CUdevice, &Driver::release_context> device_{open_device()};
    ContextScope scope_{context_};
    Stream stream_ = make_stream();
    Stream alarm_stream_ = make_stream();  ///< reaches a kernel while it runs
    Pool<Allocation> pool_;
};

}  // namespace

std::unique_ptr<Backend> open_driver_backend() { return std::make_unique<DriverBackend>(); }

}  // namespace gridlens::device
