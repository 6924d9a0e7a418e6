// Tells the races that are idioms from those that are slips. Telling them apart takes both the run and the code: values
// that are merely equal in this run excuse nothing.
#pragma once

#include <bit>

#include "gpu/ptx/sync_analysis.h"
#include "gpu/record/events.h"

namespace gridlens::check {

/// What every check needs to know about the launch.
struct LaunchSettings {
    u32 block_threads = 1, sm_count = 1;
    bool shortcuts = true;  ///< false to take every lane by itself, which must give the same result
    u64 blocks = 1;
    const ptx::SyncAnalysis* analysis = nullptr;  ///< of the kernel; without it, no race is an idiom
};

/// The roles of the accesses to one array.
class AccessRoles {
public:
    AccessRoles(const Array& array, const LaunchSettings& settings);

    /// A store's agreement is None where the array's size shows that each thread was meant to have its own element.
    const ptx::AccessRole& of(const ptx::Instruction* instruction, u32 line) {
        CachedRole& entry =
            entries_[std::bit_cast<std::uintptr_t>(instruction) / sizeof(ptx::Statement) % entries_.size()];
        if (entry.instruction != instruction || entry.line != line)
            entry = {instruction, line, find(instruction, line)};
        return entry.role;
    }
    const ptx::AccessRole& of(const WarpAccess& access) { return of(access.instruction, access.line); }

private:
    struct CachedRole {
        const ptx::Instruction* instruction = nullptr;
        u32 line = 0;
        ptx::AccessRole role;
    };

    ptx::AccessRole find(const ptx::Instruction* instruction, u32 line) const;
    bool is_meant_to_be_shared(ptx::Spread spread) const;

    const ptx::SyncAnalysis* analysis_;
    bool shared_;
    u64 elements_, blocks_, threads_;  ///< the last two count those that can reach the array
    std::array<CachedRole, 16> entries_;
};

/// Whether two threads that are so far apart are sure to store the same value.
constexpr bool agree(ptx::Agreement agreement, bool across_blocks) {
    return agreement >= (across_blocks ? ptx::Agreement::Launch : ptx::Agreement::Block);
}

/// The lanes of a store that are meant to leave their element as it is, and do. `set` has the bytes that were set
/// before the launch, and is null if all were.
u32 silent_lanes(const WarpAccess& store, const ptx::AccessRole& role, const ByteSet* set);

}  // namespace gridlens::check
