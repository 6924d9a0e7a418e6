// What the memory requests of some blocks cost the caches, and how much memory they touch.
#pragma once

#include <unordered_map>

#include "gpu/model/requests.h"

namespace gridlens::measure {

/// What one request costs, in the terms of model::KernelWork.
struct RequestLoad {
    u32 l1_cycles = 0;
    double l2_cycles = 0;
    u32 latency = 0;
    bool far = false;  ///< its value comes from beyond the L1 cache
};

/// Takes the requests of one block after another. A block keeps what it has loaded in the L1 cache, and shares nothing
/// there with other blocks.
class RequestCosts {
public:
    /// `weight` is how many of the launch's blocks this one stands for.
    void block_begins(double weight);
    /// `warp` is the warp's number in its block. `uniform_address` is that of its StepCost.
    RequestLoad add(const model::Request& request, u32 warp, bool uniform_address);

    /// The bytes of global memory that the whole launch reads, or writes. Each warp so far stands for `warp_factor`.
    double bytes(bool written, double warp_factor, std::span<const Array> arrays) const;
    /// As KernelWork::atomic_cycles.
    double atomic_cycles() const;

private:
    /// What the present block has done with a unit of global memory.
    struct UnitUse {
        u64 unit = 0;
        u32 block = 0;
        std::array<u32, 2> warps{};  ///< by sector: a bit for each warp that has loaded it
        std::array<bool, 2> used{};  ///< read, written
    };
    /// What the blocks read of an array, or what they write.
    struct ArrayUse {
        double units = 0;
        u64 lowest = ~u64{0}, highest = 0;
    };
    /// A place in the L2 cache that serves one atomic at a time.
    struct AtomicQueue {
        double cycles = 0, weighted = 0;
        u32 block = 0;
        bool is_shared = false;  ///< by several blocks, and so by those that they stand for too
    };

    RequestLoad add_global(const model::Request& request, u32 warp, bool merged);
    UnitUse& touch(u64 address, bool reads, bool writes);
    void queue_atomics(std::span<const u64> addresses, double cycles_each);

    std::vector<UnitUse> units_ = std::vector<UnitUse>(1 << 14);  ///< a hash table that forgets where entries collide
    std::vector<std::array<ArrayUse, 2>> arrays_;
    std::unordered_map<u64, AtomicQueue> queues_;
    u32 block_ = 0;
    double weight_ = 1;
};

}  // namespace gridlens::measure
