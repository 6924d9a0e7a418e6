#include "gpu/findings/library_faults.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/ptx/libraries.h"

namespace gridlens::findings {

bool is_librarys_own(const Fault& fault, const Clues& clues) {
    if (fault.kind == FindingKind::UninitializedRead) {
        // The value may have arisen in an earlier launch. A functor's variable has a line.
        const UnsetTrail& trail = fault.evidence.unset;
        const bool arose_in_library = trail.kernel.starts_with("cub::") || trail.kernel.starts_with("thrust::");
        if (fault.space == MemorySpace::Global) return fault.array == temporary_storage;
        return arose_in_library && (fault.space != MemorySpace::Local || trail.origin_line == 0);
    }
    if (!ptx::is_library_kernel(clues.launch.entry)) return false;
    const bool in_functor = fault.line != 0 || fault.evidence.other_line != 0;
    if (fault.kind == FindingKind::WriteRace || fault.kind == FindingKind::ReadWriteRace)
        return !in_functor || fault.space != MemorySpace::Global;
    return !in_functor && (fault.kind == FindingKind::BarrierDivergence || fault.kind == FindingKind::SharedOverlap);
}

std::string cause_in_library_memory(const Clues& clues, const Fault& fault) {
    const auto is_it = [&fault](const auto& entry) {
        return entry.second.name == fault.array && entry.second.type.name == ptx::temp_storage_type;
    };
    const bool races = fault.kind == FindingKind::WriteRace || fault.kind == FindingKind::ReadWriteRace;
    if (!races && fault.kind != FindingKind::UninitializedRead) return {};
    if (fault.buffer && clues.job.buffers[*fault.buffer].type.name.starts_with("curandState")) {
        return races ? "Drawing a number changes a cuRAND state, so each thread needs one of its own."
                     : "A cuRAND state needs curand_init before its first use: call that for each state.";
    }
    if (fault.space != MemorySpace::Shared || !clues.job.program ||
        std::ranges::none_of(clues.job.program->debug.statics, is_it))
        return {};
    if (!races) {
        return fmt::format(
            "`{}` is CUB's TempStorage, and a thread that CUB counts on has not taken part. Every thread must make the "
            "call, and the block size among the template's arguments must be the launch's, which is {}.",
            fault.array, grouped(clues.shape().block.count()));
    }
    const auto [early, late] = std::minmax(fault.line, fault.evidence.other_line);
    if (early != late) {
        return fmt::format(
            "`{}` is CUB's TempStorage, and the calls on lines {} and {} both use it. Put a __syncthreads() after each "
            "use that another follows.",
            fault.array, early, late);
    }
    return fmt::format(
        "`{}` is CUB's TempStorage, which serves one call at a time. Put a __syncthreads() before line {} uses it "
        "again, or give each warp its own if the call is a warp's.",
        fault.array, late);
}

}  // namespace gridlens::findings
