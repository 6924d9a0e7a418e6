// Which bytes of an allocation are set, and which hold unset values that a kernel has stored. Such a value becomes a
// finding when the host gets it.
#pragma once

#include "gpu/capture/server/finding_log.h"
#include "gpu/capture/server/launch_log.h"
#include "gpu/capture/server/reach.h"

namespace gridlens::capture {

/// Something has given these bytes values.
void mark_set(Allocation& allocation, u64 first, u64 bytes);
/// A library has stored values in these bytes that it computed from unset ones.
void mark_unset(Allocation& allocation, UnsetValues::Layer layer);
/// Marks bytes that have been copied from another allocation, with whatever is unset in them.
void copy_set_bytes(Allocation& to, u64 to_first, const Allocation& from, u64 from_first, u64 bytes);
/// A call that was to set or use the allocation has failed, and has its finding. What follows from that gets none.
void excuse(Allocation& allocation);

/// Libraries and system calls write managed and pinned memory without hooks. If there is a sign of that in these bytes,
/// the whole allocation counts as set. Call this before Gridlens reads them.
void find_unseen_writes(Child& child, Allocation& allocation, u64 first, u64 bytes);
/// GCC has no hook where a function returns a struct straight into memory, as in `p[i].v = make_float3(0, 0, 0)`. So in
/// memory that may hold structs, a gap of a member's size between bytes that host code wrote counts as set.
void fill_member_gaps(Allocation& allocation, u64 first, u64 bytes);

class UnsetCheck {
public:
    UnsetCheck(Child& child, const CallLog& calls, FindingLog& findings, LaunchLog& launches)
        : child_(child), calls_(calls), findings_(findings), launches_(launches) {}

    /// Puts into words the unset values that the launch has stored.
    void word_stored_values(const FinishedLaunch& launch);
    /// For a library's call that reads unset elements of an array, which has `array_elements`. The finding is reported
    /// if the host gets a value with this explanation.
    UnsetValues::Explanation explanation_for(findings::Finding finding, u64 array_elements, u64 first_index);
    /// The host gets a value with this explanation, or these bytes, by the current call.
    void report_stored_value(const UnsetValues::Explanation& fault);
    void report_stored_values(const Allocation& allocation, u64 first, u64 bytes);
    /// The current call has copied some of an allocation on the device to the host.
    void check_copied_result(const Allocation& allocation);
    void check_host_read(Allocation& allocation, u64 first, u64 bytes);

private:
    /// What to report if the host gets an unset value that a launch has stored.
    struct StoredValue {
        ProgramFinding found;
        std::shared_ptr<const Job> job;  ///< null where launches are not kept
    };

    void report_if_nothing_is_set(const Allocation& allocation, std::string_view use);

    Child& child_;
    const CallLog& calls_;
    FindingLog& findings_;
    LaunchLog& launches_;
    std::map<UnsetValues::Explanation, StoredValue> stored_values_;
};

}  // namespace gridlens::capture
