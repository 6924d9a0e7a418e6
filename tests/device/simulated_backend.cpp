#include "tests/device/simulated_backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "gpu/sim/launches.h"

namespace gridlens::test {
namespace {

/// Each allocation is a buffer of the simulator's. The first numbers stay empty: their addresses are the virtual ones
/// that kernels see, so one that was not translated is caught.
constexpr std::size_t first_slot = 128, slots = 256;

struct SimulatedCode final : device::LoadedModule {
    std::shared_ptr<const ptx::Program> program;
};

struct SimulatedShare final : device::SharedBuffer {
    u32 name = 0;
    device::Memory mapped;
};

struct CrashDetector final : Listener {
    void accessed(const WarpPlace& /*warp*/, const WarpAccess& access) override {
        if (access.lanes() == access.done) return;
        throw std::logic_error(fmt::format("a bad access to array {} would crash a GPU", access.array));
    }
    void failed(const Fault& fault) override {
        if (!fault.tolerated) throw std::logic_error("a GPU would trap or hang: " + fault.detail);
    }
    void printed(const WarpPlace& /*warp*/, u32 /*lane*/, const std::string& text) override {
        throw std::logic_error("a GPU would print " + text);
    }
};

class SimulatedBackend final : public device::Backend {
public:
    explicit SimulatedBackend(std::shared_ptr<SimulatedDriver> driver) : driver_(std::move(driver)) {
        job_.buffers.assign(slots, {"", scalar_type("byte", ScalarKind::Unsigned, 1), {0}});
        job_.loop_budget = u64{1} << 30;
    }

    const device::GpuInfo& info() const override { return info_; }
    bool is_lost() const override { return driver_->lost; }
    u64 free_bytes() const override { return driver_->free_bytes; }
    u64 idle_bytes() const override { return 0; }
    void end_round() override {}
    void free_idle() override {}

    device::Memory allocate(u64 bytes) override {
        std::size_t slot = first_slot;
        while (!leases_.at(slot).expired()) ++slot;
        const auto rubbish = std::make_shared<HostStore>(bytes);
        std::ranges::fill(rubbish->writable<u8>(), 0xa5);
        memory_.segments[slot] = sim::Segment(rubbish);
        job_.buffers[slot].shape = {bytes};
        device::Memory memory{buffer_address(slot), bytes, std::make_shared<char>()};
        leases_[slot] = memory.lease;
        return memory;
    }

    void clear(u64 address, u64 bytes) override { std::fill_n(bytes_at(address, bytes), bytes, std::byte{}); }
    void copy(u64 to, u64 from, u64 bytes) override { upload(to, {bytes_at(from, bytes), bytes}); }
    void upload(u64 address, std::span<const std::byte> bytes) override {
        std::ranges::copy(bytes, bytes_at(address, bytes.size()));
    }
    void download(u64 address, std::span<std::byte> into) override { fetch(address, into); }
    void peek(u64 address, std::span<std::byte> into) override { fetch(address, into); }
    void fetch(u64 address, std::span<std::byte> into) const override {
        std::copy_n(bytes_at(address, into.size()), into.size(), into.begin());
    }

    std::unique_ptr<device::SharedBuffer> share(u32 gl_buffer) override {
        auto share = std::make_unique<SimulatedShare>();
        share->name = gl_buffer;
        return share;
    }

    std::vector<u64> map(std::span<device::SharedBuffer* const> shares) override {
        std::vector<u64> addresses;
        for (device::SharedBuffer* share : shares) {
            auto& own = static_cast<SimulatedShare&>(*share);
            own.mapped = device::upload(*this, driver_->buffers.at(own.name));
            addresses.push_back(own.mapped.address);
        }
        return addresses;
    }

    void unmap(std::span<device::SharedBuffer* const> shares) override {
        for (device::SharedBuffer* share : shares) {
            auto& own = static_cast<SimulatedShare&>(*share);
            const device::Memory mapped = std::exchange(own.mapped, {});
            if (!driver_->drops || !driver_->drops(own.name)) download(mapped.address, driver_->buffers.at(own.name));
        }
    }

    std::shared_ptr<device::LoadedModule> load(const ptx::Module& module) override {
        auto code = std::make_shared<SimulatedCode>();
        code->program = std::make_shared<ptx::Program>(module);
        return code;
    }

    void launch(device::LoadedModule& code, const device::KernelCall& call) override {
        job_.program = static_cast<SimulatedCode&>(code).program;
        Launch launch{call.entry, call.shape};
        for (const auto& bytes : call.arguments) launch.arguments.push_back({std::nullopt, bytes});
        memory_.segments.resize(slots + job_.program->module.variables.size(), sim::Segment(empty_));
        sim::Executor machine(job_, launch, memory_, sim::DecodeMode::Plain);
        CrashDetector detector;
        machine.listeners = {&detector};
        Control control;
        sim::run_blocks(machine, 0, call.shape.grid.count(), control);
    }

    void wait(const Control& control, u64 /*alarm*/, const std::function<void()>& meanwhile) override {
        if (driver_->lost) throw Unsupported("The launch timed out.");
        if (meanwhile) meanwhile();
        control.throw_if_cancelled();
    }

private:
    std::byte* bytes_at(u64 address, u64 bytes) const {
        if (bytes == 0) return nullptr;
        const u64 slot = (address >> window_bits) - first_window;
        const u64 offset = address - buffer_address(slot);
        return memory_.segments.at(slot).use(offset, bytes) + offset;
    }

    std::shared_ptr<SimulatedDriver> driver_;
    device::GpuInfo info_ = {"simulated GPU"};
    Job job_ = {.stack_bytes = ~u64{0}};  ///< the engine limits recursion itself, and gives a GPU the stack for it
    std::shared_ptr<const Store> empty_ = std::make_shared<HostStore>(0);
    mutable sim::Memory memory_{sim::Snapshot(slots, empty_)};
    std::vector<std::weak_ptr<const void>> leases_{slots};
};

}  // namespace

u32 SimulatedDriver::create(u64 bytes) {
    buffers[++names].resize(bytes);
    return names;
}

void SimulatedDriver::read(u32 buffer, u64 offset, std::span<std::byte> into) const {
    std::ranges::copy(std::span(buffers.at(buffer)).subspan(offset, into.size()), into.begin());
}

std::unique_ptr<device::Backend> make_simulated_backend(std::shared_ptr<SimulatedDriver> driver) {
    return std::make_unique<SimulatedBackend>(std::move(driver));
}

}  // namespace gridlens::test
