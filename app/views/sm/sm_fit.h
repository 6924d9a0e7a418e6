// What the three SM views start from: the kernel as a release build has it, and how many of its blocks fit on an SM.
#pragma once

#include "app/views/gpu_control.h"
#include "gpu/ptx/usage.h"

namespace gridlens::views {

std::shared_ptr<const run::ReleaseCode> release_code_of(const run::Frame& frame, ViewCache& cache, Control& control);

struct SmFit {
    model::GpuModel gpu;
    ptx::Usage usage;             ///< the kernel's own
    std::string assumed_because;  ///< a sentence, if `usage` is not from the optimised compile
    model::BlockNeeds own;        ///< of the launch
    model::BlockNeeds needs;      ///< of the launch, with the controls' registers and shared memory
    model::Occupancy occupancy;

    bool what_if() const { return own.registers != needs.registers || own.shared_bytes != needs.shared_bytes; }
    /// "32 registers a thread", and whether that is assumed or a what-if.
    std::string registers_text() const;
};

/// The frame's launch must not have been refused.
SmFit sm_fit_of(const run::Frame& frame, ViewCache& cache, Control& control);

/// "registers and shared memory"
std::string limits_text(const model::Occupancy& occupancy);

/// What stands in for a view of a refused launch; null for any other.
std::shared_ptr<const Diagram> if_refused(const run::Frame& frame);

/// What stands in for a view of blocks that do not fit.
std::shared_ptr<const Diagram> no_block_fits(const run::Frame& frame, const SmFit& fit);

}  // namespace gridlens::views
