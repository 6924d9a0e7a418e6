#include "gpu/model/occupancy.h"

namespace gridlens::model {

Occupancy occupancy_of(const GpuModel& gpu, BlockNeeds block) {
    const SmLimits sm = {gpu.capability(), gpu.threads, gpu.shared_bytes, gpu.opt_in_bytes, gpu.reserved_bytes};
    const SmResources use = sm_resources(sm, block.threads, block.registers, block.shared_bytes);
    const u32 blocks = use.resident_blocks();
    Occupancy occupancy = {use, blocks, blocks * use.warp_slots.each, use.warp_slots.capacity};
    for (const auto& [resource, name] : {std::pair(use.warp_slots, "warps"),
                                         {use.registers, "registers"},
                                         {use.shared, "shared"},
                                         {use.block_slots, "blocks"}}) {
        if (resource.blocks == blocks) occupancy.limits.emplace_back(name);
    }
    return occupancy;
}

}  // namespace gridlens::model
