// Allocating and freeing, with the real runtime's answers to each misuse.
#include <fmt/format.h>

#include "gpu/base/text.h"
#include "gpu/capture/server/host_notes.h"

namespace gridlens::capture {
namespace {

constexpr u64 pitch_unit = 512;

std::string_view kind_text(MemoryKind kind) {
    constexpr std::array<std::string_view, 5> words = {"device", "managed", "pinned", "registered host", "variable"};
    return words.at(static_cast<u8>(kind));
}

void check_registration(Session& session, const Allocate& ask) {
    if (ask.registered == 0 || ask.bytes == 0)
        throw CallFailed{CudaError::InvalidValue, "The pointer is null, or the size 0."};
    const Allocation* const next = session.allocations.next_from(ask.registered);
    if (next == nullptr ||
        (next->address - next->slack > ask.registered && next->address - ask.registered >= ask.bytes))
        return;
    if (next->kind != MemoryKind::Registered)
        throw CallFailed{CudaError::InvalidValue, "The memory is the runtime's own."};
    throw CallFailed{CudaError::HostMemoryAlreadyRegistered, "Some of that memory is registered already."};
}

/// The padding at the end of each row counts as used, since no kernel is meant to write it.
std::shared_ptr<const ByteSet> padding_of(const Allocation& allocation, u64 row_bytes) {
    const auto padding = std::make_shared<ByteSet>(allocation.bytes, false);
    for (u64 row = 0; allocation.pitch > row_bytes && row < allocation.bytes; row += allocation.pitch) {
        padding->add(row + row_bytes, allocation.pitch - row_bytes);
    }
    return padding;
}

void release(Session& session, Allocation& allocation) {
    judge_unwritten(session, allocation);
    conclude_notes(session, allocation);
    if (allocation.on_host() && allocation.kind != MemoryKind::Registered) {
        session.child.unmap({allocation.address, allocation.bytes});
    }
    session.allocations.free(allocation, session.call.where);
}

}  // namespace

std::string address_of_pointer_text(Session& session, u64 first_word) {
    const Allocation* const held = session.allocations.aimed_at(first_word);
    if (held == nullptr || held->freed || !held->holds(first_word)) return {};
    const std::string name = held->host_name.empty() ? "pointer" : held->host_name;
    return fmt::format(" It is the address of the variable that holds the pointer: pass `{0}`, not `&{0}`.", name);
}

Values serve(Session& session, const Allocate& ask) {
    const u64 pitch = ask.pitched ? saturating_mul(ceil_div(ask.bytes, pitch_unit), pitch_unit) : 0;
    const u64 bytes = ask.pitched ? saturating_mul(pitch, saturating_mul(ask.rows, ask.slices)) : ask.bytes;
    Call& call = session.call;
    const std::string source = line_text(session.capture, call.where);
    // The runtime's header turns the one into the other.
    if (call.function == "cudaHostAlloc" && source.find("cudaMallocHost") != std::string::npos)
        call.function = "cudaMallocHost";
    const std::string name = ask.kind == MemoryKind::Registered ? argument_name(source, call.function, 0)
                                                                : allocated_name(source, call.function);
    call.kind = CallKind::Allocation;
    call.bytes = bytes;
    call.what =
        fmt::format("{}{} of {} memory", name.empty() ? "" : name + ": ", counted(bytes, "byte"), kind_text(ask.kind));
    if (ask.kind == MemoryKind::Registered) check_registration(session, ask);
    if (bytes == 0) return {};
    if (bytes > device_bytes - (ask.kind == MemoryKind::Device ? session.allocations.device_bytes_used() : 0)) {
        throw CallFailed{
            CudaError::MemoryAllocation,
            static_cast<i64>(bytes) < 0
                ? fmt::format("The size is {} as a signed number: it is negative, or has overflowed an int.",
                              grouped(static_cast<i64>(bytes)))
                : fmt::format("It asks for {}. The modelled GPU has {}, of which {} are in use.", byte_size(bytes),
                              byte_size(device_bytes), byte_size(session.allocations.device_bytes_used()))};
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
    Allocation& allocation = session.allocations.add(std::move(wanted));
    if (allocation.on_host() && ask.kind != MemoryKind::Registered && !session.child.map({allocation.address, bytes})) {
        throw Unsupported(fmt::format("This computer has no room for {} more.", byte_size(bytes)));
    }
    call.address = allocation.address;
    log_use(session, allocation, false);
    return {allocation.address, pitch};
}

Values serve(Session& session, const Release& ask) {
    session.call.kind = CallKind::Free;
    const bool unregisters = ask.kind == MemoryKind::Registered;
    if (ask.address == 0 && !unregisters) return {};
    Allocation* const allocation = session.allocations.aimed_at(ask.address);
    if (allocation == nullptr) {
        if (const std::string slip = address_of_pointer_text(session, ask.first_word); !slip.empty() && !unregisters)
            throw CallFailed{CudaError::InvalidValue, "The pointer is not one that the runtime gave." + slip};
        throw CallFailed{unregisters && ask.address != 0 ? CudaError::HostMemoryNotRegistered : CudaError::InvalidValue,
                         unregisters
                             ? "That memory is not registered."
                             : "The pointer is not one that the runtime gave. Memory from malloc or new goes back "
                               "with free or delete."};
    }
    session.call.what = name_of(*allocation, session.capture);
    const std::string name = quoted_name_of(*allocation, session.capture);
    session.call.address = allocation->address;
    session.call.looks_back = true;
    const auto refuse = [](std::string reason) { throw CallFailed{CudaError::InvalidValue, std::move(reason)}; };
    if (allocation->freed)
        refuse(fmt::format("It has been freed already{}: that is {}.",
                           on_line_text(session.capture, *allocation->freed), name));
    if (allocation->module) refuse(fmt::format("The pointer is to the variable {}, which is never freed.", name));
    if ((allocation->kind == MemoryKind::Managed ? MemoryKind::Device : allocation->kind) != ask.kind) {
        constexpr std::array<std::string_view, 4> right = {"cudaFree", "cudaFree", "cudaFreeHost",
                                                           "cudaHostUnregister"};
        refuse(fmt::format("The pointer is into {} memory, which needs {}.", kind_text(allocation->kind),
                           right.at(static_cast<u8>(allocation->kind))));
    }
    if (allocation->address != ask.address) refuse(fmt::format("The pointer is not to the start of {}.", name));
    session.call.bytes = allocation->bytes;
    log_use(session, *allocation, false);
    release(session, *allocation);
    return {};
}

Values serve(Session& session, const Describe& ask) {
    const Allocation* const allocation = session.allocations.aimed_at(ask.address);
    const bool known = allocation != nullptr && !allocation->freed && allocation->holds(ask.address);
    if (!known) return {0, session.allocations.device_bytes_used()};
    return {1U + static_cast<u8>(allocation->kind), session.allocations.device_bytes_used(),
            allocation->address + allocation->bytes - ask.address, allocation->flags};
}

Values serve(Session& session, const ResetDevice& /*ask*/) {
    std::vector<Allocation*> live;
    for (auto& [address, allocation] : session.allocations.all()) {
        if (!allocation.freed && !allocation.module) live.push_back(&allocation);
    }
    for (Allocation* allocation : live) release(session, *allocation);
    reset_variables(session);
    session.sticky = CudaError::Success;
    session.limits = {};
    session.order.stuck.reset();
    return {};
}

}  // namespace gridlens::capture
