#include "gpu/model/requests.h"

#include <algorithm>

namespace gridlens::model {
namespace {

std::span<const u64> sort_addresses(const Request& request, std::array<u64, warp_size>& room) {
    std::size_t count = 0;
    for (const u32 lane : EachLane(request.lanes)) room[count++] = request.addresses[lane];
    const std::span<u64> addresses = std::span(room).first(count);
    if (!std::ranges::is_sorted(addresses)) std::ranges::sort(addresses);
    return {addresses.begin(), std::unique(addresses.begin(), addresses.end())};
}

/// An access is aligned and has at most 16 bytes, so it lies in one sector, and two are the same or do not overlap.
RequestCost sector_cost(const Request& request) {
    std::array<u64, warp_size> room;
    RequestCost cost;
    u64 latest = ~u64{0};
    for (const u64 address : sort_addresses(request, room)) {
        cost.units += address / sector_bytes != latest ? 1 : 0;
        cost.bytes_used += request.site.bytes;
        latest = address / sector_bytes;
    }
    cost.fewest = ceil_div(cost.bytes_used, sector_bytes);
    return cost;
}

/// Whether no lane differs from the one whose number differs from its own in this bit.
bool lanes_pair_up(const Request& request, u32 bit) {
    for (const u32 lane : EachLane(request.lanes)) {
        if (has_lane(request.lanes, lane ^ bit) && request.addresses[lane ^ bit] != request.addresses[lane])
            return false;
    }
    return true;
}

/// A wavefront carries 128 bytes, so a warp of wide accesses is served in halves or quarters. Only lanes of one such
/// group can conflict.
u32 lanes_served_together(const Request& request) {
    if (request.site.bytes <= bank_bytes) return warp_size;
    const bool paired =
        request.site.operation == Operation::Read && (lanes_pair_up(request, 1) || lanes_pair_up(request, 2));
    return bank_count * bank_bytes / request.site.bytes * (paired ? 2 : 1);
}

RequestPasses bank_passes(const Request& request) {
    RequestPasses passes;
    const u32 together = lanes_served_together(request);
    for (u32 first = 0; first < warp_size; first += together) {
        const u32 lanes = request.lanes & ~0U >> (warp_size - together) << first;
        if (lanes == 0) continue;
        // A wide access is aligned, so its first word stands for the others.
        std::array<std::array<u64, warp_size>, bank_count> words;
        std::array<u8, bank_count> depths{};
        for (const u32 lane : EachLane(lanes)) {
            const u64 word = request.addresses[lane] / bank_bytes, bank = word % bank_count;
            u8 depth = request.site.operation == Operation::Atomic ? depths[bank] : 0;
            while (depth < depths[bank] && words[bank][depth] != word) ++depth;
            if (depth == depths[bank]) words[bank][depths[bank]++] = word;
            passes.of_lane[lane] = static_cast<u8>(passes.cost.units + depth);
            if (depth != 0) passes.delayed |= 1U << lane;
        }
        passes.cost += {std::ranges::max(depths), 1};
    }
    return passes;
}

RequestPasses constant_passes(const Request& request) {
    std::array<u64, warp_size> room;
    const std::span<const u64> addresses = sort_addresses(request, room);
    RequestPasses passes = {{addresses.size(), addresses.empty() ? 0U : 1U}};
    for (const u32 lane : EachLane(request.lanes)) {
        passes.of_lane[lane] =
            static_cast<u8>(std::ranges::lower_bound(addresses, request.addresses[lane]) - addresses.begin());
        if (passes.of_lane[lane] != 0) passes.delayed |= 1U << lane;
    }
    return passes;
}

}  // namespace

RequestCost& RequestCost::operator+=(const RequestCost& other) {
    units += other.units;
    fewest += other.fewest;
    bytes_used += other.bytes_used;
    return *this;
}

RequestCost cost_of(const Request& request) {
    return request.site.space == MemorySpace::Global ? sector_cost(request) : passes_of(request).cost;
}

bool more_telling(const RequestCost& cost, u32 lanes, const RequestCost& other_cost, u32 other_lanes) {
    return std::pair(cost.excess(), std::popcount(lanes)) > std::pair(other_cost.excess(), std::popcount(other_lanes));
}

std::vector<u64> distinct_addresses(const Request& request) {
    std::array<u64, warp_size> room;
    const std::span<const u64> addresses = sort_addresses(request, room);
    return {addresses.begin(), addresses.end()};
}

RequestPasses passes_of(const Request& request) {
    return request.site.space == MemorySpace::Constant ? constant_passes(request) : bank_passes(request);
}

}  // namespace gridlens::model
