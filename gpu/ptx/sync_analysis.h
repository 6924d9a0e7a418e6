// What a kernel's code says about how its threads wait for each other and share data.
#pragma once

#include <memory>
#include <mutex>

#include "gpu/ptx/access_roles.h"
#include "gpu/ptx/loops.h"
#include "gpu/ptx/program.h"

namespace gridlens::ptx {

/// The lines of a kernel that may explain why a hand-off between blocks orders nothing. Each is 0 if there is none.
struct HandoffFlaws {
    u32 unused_result = 0;  ///< an atomic after a fence, in a kernel that acts on the result of none
    u32 block_fence = 0;    ///< a fence for one block, in a kernel that has no wider one
    u32 unfenced = 0;       ///< a wait for a flag, or a test of one, in a kernel with no fence
};

/// Each answer is worked out when it is first asked for. Any thread may ask. An instruction comes with its line, as in
/// a Site.
class SyncAnalysis {
public:
    SyncAnalysis(const Module& module, const Function& kernel) : module_(module), kernel_(kernel) {}

    AccessRole role(const Instruction* access, u32 line) const;
    /// The facts of the loop that this backward branch closes. The answer lives as long as the analysis.
    const LoopFacts& loop(const Instruction* branch, u32 line) const;
    /// Whether some loop's end depends on a volatile or atomic read.
    bool polls() const;
    /// Whether some loop does nothing but wait for global memory to change.
    bool waits_for_global_memory() const;
    /// The atomics whose results nothing uses, so that no thread can tell when they take effect. There are none in a
    /// kernel that polls, or that has code which the analysis cannot see. The answer lives as long as the analysis.
    const std::set<Site>& deferrable_atomics() const;

    /// The lines of the branches at which some of a block's threads can skip this barrier, other than by a `return`.
    /// Line 0 stands for a place that is not known.
    const std::set<u32>& lines_that_skip(const Instruction* barrier, u32 line) const;
    /// The line of a barrier that a thread passes between its accesses on these two lines; 0 if there is none.
    u32 barrier_between(u32 line, u32 other_line) const;
    /// Whether a thread that has made an access on one line can then make one on the other.
    bool leads_from(u32 line, u32 to_line) const;
    HandoffFlaws handoff_flaws() const;

private:
    const ValueFlow& flow() const;
    std::span<const u32> steps_at(Site site) const;

    const Module& module_;
    const Function& kernel_;
    mutable std::mutex mutex_;
    mutable std::optional<ValueFlow> flow_;
    mutable std::map<Site, std::vector<u32>> steps_;
    mutable std::map<Site, AccessRole> roles_;
    mutable std::map<Site, LoopFacts> loops_;
    mutable std::map<Site, std::set<u32>> skipping_lines_;
    mutable std::optional<bool> polls_;
    mutable std::optional<std::set<Site>> deferrable_atomics_;
};

/// `entry` is one of the program's kernels. The analysis is kept, and may be used, while the program lives.
const SyncAnalysis& sync_analysis_of(const std::shared_ptr<const Program>& program, const std::string& entry);

}  // namespace gridlens::ptx
