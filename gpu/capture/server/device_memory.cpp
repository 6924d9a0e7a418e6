#include "gpu/capture/server/device_memory.h"

#include <fmt/format.h>

#include "gpu/base/text.h"
#include "gpu/capture/server/library_calls.h"

namespace gridlens::capture {
namespace {

constexpr u64 pitch_unit = 512;

std::string_view kind_text(MemoryKind kind) {
    constexpr std::array<std::string_view, 5> words = {"device", "managed", "pinned", "registered host", "variable"};
    return words.at(static_cast<u8>(kind));
}

void check_registration(Allocations& allocations, const Allocate& ask) {
    if (ask.registered == 0 || ask.bytes == 0) refuse_value("The pointer is null, or the size 0.");
    const Allocation* const next = allocations.next_from(ask.registered);
    if (next == nullptr) return;
    if (next->address - next->slack > ask.registered && next->address - ask.registered >= ask.bytes) return;
    if (next->kind != MemoryKind::Registered) refuse_value("The memory is the runtime's own.");
    throw CallFailed{CudaError::HostMemoryAlreadyRegistered, "Some of that memory is registered already."};
}

/// The padding at the end of each row counts as used, since no kernel is meant to write it.
std::shared_ptr<const ByteSet> padding_of(const Allocation& allocation, u64 row_bytes) {
    const auto padding = std::make_shared<ByteSet>(allocation.bytes, false);
    for (u64 row = 0; allocation.pitch > row_bytes && row < allocation.bytes; row += allocation.pitch)
        padding->add(row + row_bytes, allocation.pitch - row_bytes);
    return padding;
}

}  // namespace

Values DeviceMemory::serve(const Allocate& ask) const {
    const u64 pitch = ask.pitched ? saturating_mul(ceil_div(ask.bytes, pitch_unit), pitch_unit) : 0;
    const u64 bytes = ask.pitched ? Extent{pitch, ask.rows, ask.slices}.total() : ask.bytes;
    Call& call = calls.current;
    const std::string source = calls.source_line();
    // The runtime's header turns the one into the other.
    if (call.function == "cudaHostAlloc" && source.find("cudaMallocHost") != std::string::npos)
        call.function = "cudaMallocHost";
    const std::string name = !call.library.empty()                ? library_allocation_name(calls)
                             : ask.kind == MemoryKind::Registered ? argument_name(source, call.function, 0)
                                                                  : allocated_name(source, call.function);
    call.kind = CallKind::Allocation;
    call.bytes = bytes;
    call.what =
        fmt::format("{}{} of {} memory", name.empty() ? "" : name + ": ", counted(bytes, "byte"), kind_text(ask.kind));
    if (ask.kind == MemoryKind::Registered) check_registration(allocations, ask);
    if (bytes == 0) return {};
    if (bytes > device_bytes - (ask.kind == MemoryKind::Device ? allocations.device_bytes_used() : 0)) {
        throw CallFailed{
            CudaError::MemoryAllocation,
            static_cast<i64>(bytes) < 0
                ? fmt::format("The size is {} as a signed number: it is negative, or has overflowed an int.",
                              grouped(static_cast<i64>(bytes)))
                : fmt::format("It asks for {}. The modelled GPU has {}, of which {} are in use.", byte_size(bytes),
                              byte_size(device_bytes), byte_size(allocations.device_bytes_used()))};
    }
    Allocation wanted = {.kind = ask.kind,
                         .address = ask.registered,
                         .bytes = bytes,
                         .pitch = pitch,
                         .slice_rows = ask.slices > 1 ? ask.rows : 0,
                         .row_bytes = ask.pitched ? ask.bytes : 0,
                         .flags = ask.flags,
                         .made = call.where,
                         .host_name = name};
    if (!wanted.on_host()) wanted.contents = std::make_shared<HostStore>(bytes);
    wanted.set = std::make_shared<ByteSet>(bytes, ask.kind == MemoryKind::Registered);
    wanted.touched = padding_of(wanted, ask.bytes);
    Allocation& allocation = allocations.add(std::move(wanted));
    if (allocation.on_host() && ask.kind != MemoryKind::Registered && !child.map({allocation.address, bytes}))
        throw Unsupported(fmt::format("This computer has no room for {} more.", byte_size(bytes)));
    call.address = allocation.address;
    timeline.add_whole(allocation, false);
    return {allocation.address, pitch};
}

Values DeviceMemory::serve(const Release& ask) const {
    calls.current.kind = CallKind::Free;
    const bool unregisters = ask.kind == MemoryKind::Registered;
    if (ask.address == 0 && !unregisters) return {};
    Allocation* const allocation = allocations.aimed_at(ask.address);
    if (allocation == nullptr && unregisters)
        throw CallFailed{ask.address != 0 ? CudaError::HostMemoryNotRegistered : CudaError::InvalidValue,
                         "That memory is not registered."};
    if (allocation == nullptr) {
        const std::string slip = allocations.address_of_pointer_text(ask.first_word);
        refuse_value("The pointer is not one that the runtime gave.{}",
                     slip.empty() ? " Memory from malloc or new goes back with free or delete." : slip);
    }
    calls.current.what = allocation->name();
    const std::string name = allocation->quoted_name();
    calls.current.address = allocation->address;
    calls.current.looks_back = true;
    if (allocation->freed) refuse_value("It has been freed already{}: that is {}.", allocation->freed_on_line(), name);
    if (allocation->module) refuse_value("The pointer is to the variable {}, which is never freed.", name);
    if ((allocation->kind == MemoryKind::Managed ? MemoryKind::Device : allocation->kind) != ask.kind) {
        constexpr std::array right = {"cudaFree", "cudaFree", "cudaFreeHost", "cudaHostUnregister"};
        refuse_value("The pointer is into {} memory, which needs {}.", kind_text(allocation->kind),
                     right.at(static_cast<u8>(allocation->kind)));
    }
    if (allocation->address != ask.address) refuse_value("The pointer is not to the start of {}.", name);
    calls.current.bytes = allocation->bytes;
    timeline.add_whole(*allocation, false);
    release(*allocation);
    return {};
}

Values DeviceMemory::serve(const Describe& ask) const {
    const Allocation* const allocation = allocations.holding(ask.address);
    if (allocation == nullptr) return {0, allocations.device_bytes_used()};
    return {1U + static_cast<u8>(allocation->kind), allocations.device_bytes_used(),
            allocation->address + allocation->bytes - ask.address, allocation->flags};
}

Values DeviceMemory::serve(const Prefetch& ask) const {
    // The stand-in runtime has asked about the pointer, but another thread may have freed it since.
    Allocation* const allocation = allocations.aimed_at(ask.bytes.address);
    if (allocation == nullptr || !allocation->holds(ask.bytes.address)) return {};
    const u64 first = ask.bytes.address - allocation->address;
    model::host::Call& entry = timeline.entry;
    entry.to_device = ask.to_device;
    entry.amount = std::min(ask.bytes.bytes, allocation->bytes - first);
    entry.uses.push_back({timeline.array_of(*allocation), first, entry.amount});
    return {};
}

void DeviceMemory::release(Allocation& allocation) const {
    unwritten.judge(allocation);
    notes.conclude(allocation);
    repeats.forget(allocation);
    if (allocation.on_host() && allocation.kind != MemoryKind::Registered)
        child.unmap({allocation.address, allocation.bytes});
    allocations.free(allocation, calls.current.where);
}

void DeviceMemory::release_all() const {
    std::vector<Allocation*> live;
    for (auto& [address, allocation] : allocations.all()) {
        if (!allocation.freed && !allocation.module) live.push_back(&allocation);
    }
    for (Allocation* allocation : live) release(*allocation);
}

}  // namespace gridlens::capture
