// A request is one warp running one load, store or atomic. This says what the hardware needs to serve one.
#pragma once

#include "gpu/record/events.h"

namespace gridlens::model {

inline constexpr u32 sector_bytes = 32, cache_line_bytes = 128;
inline constexpr u32 bank_count = 32, bank_bytes = 4;

/// Every array starts on a cache line, and so in bank 0.
constexpr u64 model_address(u32 array, u64 offset) { return u64{array} << window_bits | offset; }
constexpr u32 array_in(u64 address) { return static_cast<u32>(address >> window_bits); }
constexpr u64 offset_in(u64 address) { return address & ((u64{1} << window_bits) - 1); }
constexpr u32 bank_of(u64 address) { return static_cast<u32>(address / bank_bytes % bank_count); }

/// A load, store or atomic in the kernel. A library's instruction is another site for each line that calls it.
struct AccessSite {
    const ptx::Instruction* instruction = nullptr;
    u32 line = 0;
    u32 array = 0;  ///< that of the lowest lane
    Operation operation = Operation::Read;
    MemorySpace space = MemorySpace::Global;
    u32 bytes = 0;  ///< for each lane
    auto operator<=>(const AccessSite&) const = default;
};

struct Request {
    AccessSite site;
    u32 lanes = 0;    ///< those that have an address
    u32 blocked = 0;  ///< out of bounds or misaligned; they cost nothing
    std::array<u64, warp_size> addresses{};
};

/// A request's units are sectors in global memory, wavefronts in shared memory, and reads in constant memory.
struct RequestCost {
    u64 units = 0;
    u64 fewest = 0;      ///< that these lanes would need if their data lay as well as it can
    u64 bytes_used = 0;  ///< only in global memory; a byte counts once, however many lanes use it

    u64 excess() const { return units - fewest; }
    RequestCost& operator+=(const RequestCost& other);
    bool operator==(const RequestCost&) const = default;
};

RequestCost cost_of(const Request& request);

/// Whether a request of the first cost and lanes shows more than one of the second: it wastes more, or has more lanes.
bool more_telling(const RequestCost& cost, u32 lanes, const RequestCost& other_cost, u32 other_lanes);

/// Rising, each once.
std::vector<u64> distinct_addresses(const Request& request);

/// How shared or constant memory serves a request. The hardware's order of passes is not known.
struct RequestPasses {
    RequestCost cost;
    std::array<u8, warp_size> of_lane{};  ///< the wavefront or the read, from 0
    u32 delayed = 0;                      ///< lanes that wait for another word of their bank, or another address
};

RequestPasses passes_of(const Request& request);

}  // namespace gridlens::model
