// The short way through the guard, for the commonest access: to one whole element of a buffer in which no element is
// expected to be visited twice. It calls no function, so the kernel's own values can stay in their registers.
#pragma once

#include "gpu/device/kernels/access.h"

namespace gridlens::device {

/// Records the access and gives its real address. Gives null, and does nothing, if the access needs guard().
__device__ __forceinline__ void* guard_single_visit(const Thread& thread, Marks& marks, u64 address,
                                                    AccessRequest request) {
    // Within 4 GiB of a buffer's start, the high half of an address says which buffer, and the low half where in it.
    constexpr u32 shift = window_bits - 32, numbers = (most_buffers - 1) << shift;
    const u32 high = static_cast<u32>(address >> 32) - static_cast<u32>(buffer_address(0) >> 32);
    if ((high & ~numbers) != 0) return nullptr;
    const LaunchPlan& plan = thread.plan[0];
    const u32 number = high >> shift, offset = static_cast<u32>(address), index = offset >> __popc(request.bytes - 1);
    const SingleVisits buffer = plan.single_visits[number];
    if (request.bytes != buffer.element_bytes || index * request.bytes != offset || index >= buffer.elements)
        return nullptr;

    const bool writes = request.operation == Operation::Write;
    const u32 me = own_rank() + 1;
    store_cell(cell_at(plan, buffer.pages, index), {writes ? me : 0, writes ? 0 : me, 0, sm_id()});
    note_buffer_aim(plan, marks, number, static_cast<i32>(index), request);
    marks.bits |= writes ? ThreadCell::wrote : ThreadCell::read;
    const u32 place = buffer.first_claim + index;
    if (const u32 bits = bits_of_neighbours(__match_any_sync(__activemask(), neighbours_key(place)), place)) {
        const Touch kind = writes ? Touch::FirstWrite : Touch::FirstRead;
        atomicAdd(count_row(plan) + buffer.touches + static_cast<u32>(kind), __popc(bits));
        if (writes) set_bits(plan.tallies[number].writes, request.bytes | Tally::plain_write);
        // The cells are then wrong, and the host runs the job again the long way.
        if ((atomicOr(&plan.claims[place / 32], bits) & bits) != 0) set_bits(plan.tallies[number].revisited, 1);
    }
    return &buffer.values[offset];
}

}  // namespace gridlens::device
