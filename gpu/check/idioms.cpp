#include "gpu/check/idioms.h"

#include <algorithm>

namespace gridlens::check {

AccessRoles::AccessRoles(const Array& array, const LaunchSettings& settings)
    : analysis_(settings.analysis),
      shared_(array.space == MemorySpace::Shared),
      elements_(array.elements()),
      blocks_(shared_ ? 1 : settings.blocks),
      threads_(blocks_ * settings.block_threads) {}

bool AccessRoles::is_meant_to_be_shared(ptx::Spread spread) const {
    // A few flags may stand side by side. An array with an element for each thread shows a forgotten index.
    constexpr u64 few_flags = 4, most_flags = 32, most_flags_of_block = 8;
    const bool for_each_thread = elements_ >= threads_ && elements_ > few_flags;
    switch (spread) {
        case ptx::Spread::Fixed: return !for_each_thread && elements_ <= most_flags;
        case ptx::Spread::ByArgument: return !for_each_thread && (elements_ <= most_flags || 2 * elements_ <= threads_);
        case ptx::Spread::ByBlock: return !for_each_thread && elements_ <= most_flags_of_block * blocks_;
        case ptx::Spread::Sweep: return shared_;
        case ptx::Spread::WhereFound: return 2 * elements_ <= threads_;
        case ptx::Spread::Scattered: return true;
        default: return false;
    }
}

ptx::AccessRole AccessRoles::find(const ptx::Instruction* instruction, u32 line) const {
    if (analysis_ == nullptr || instruction == nullptr) return {};
    ptx::AccessRole role = analysis_->role(instruction, line);
    if (!is_meant_to_be_shared(role.spread)) role.agreement = ptx::Agreement::None;
    return role;
}

u32 silent_lanes(const WarpAccess& store, const ptx::AccessRole& role, const ByteSet* set) {
    if (!role.constant && !role.keeps_old) return 0;
    u32 lanes = 0;
    for (const u32 lane : EachLane(store.done)) {
        const std::span value(store.values + u64{lane} * store.bytes, store.bytes);
        if (!std::ranges::equal(value, std::span(store.before + u64{lane} * store.bytes, store.bytes))) continue;
        // Unset memory reads as zero here, and as anything on a GPU.
        const bool is_zero = std::ranges::all_of(value, [](std::byte part) { return part == std::byte{}; });
        if (role.keeps_old || !is_zero || set == nullptr || set->has_all(store.offsets[lane], store.bytes))
            lanes |= 1U << lane;
    }
    return lanes;
}

}  // namespace gridlens::check
