// A kernel's instructions as an SM's scheduler sees them, and a way to learn which of them each warp runs.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "gpu/record/job.h"

namespace gridlens::model {

struct WarpStep {
    enum class Kind : u8 {
        Free,  ///< a move, a cast of an address or a parameter's load: the machine code mostly has none
        Arithmetic,
        Load,  ///< atomics that give a value count
        Store,
        Barrier,
    };
    Kind kind = Kind::Arithmetic;
    u32 line = 0;
    std::vector<u32> reads, writes;                 ///< registers
    const ptx::Instruction* instruction = nullptr;  ///< in WarpCode::marked
};

/// Straight-line code, which a warp runs whole. Its loads come as early as their operands and the stores before them
/// allow, as in machine code, so that those which do not depend on each other overlap.
struct BasicBlock {
    u32 first = 0, end = 0;  ///< in WarpCode::steps
    u32 issued = 0;          ///< those of them that are not free
};

struct WarpCode {
    /// A copy of the code, in which basic block number n begins by loading byte n of the module's last variable.
    std::shared_ptr<const ptx::Program> marked;
    std::vector<BasicBlock> basic_blocks;
    std::vector<WarpStep> steps;
    std::map<const ptx::Instruction*, u32> memory_steps;  ///< for the loads, stores and atomics of `marked`
    u32 registers = 0;
};

/// Of the kernel with this PTX name, and of all that it calls. Throws Unsupported if the module lacks it.
WarpCode warp_code_of(ptx::Module module, const std::string& entry);

/// The job with the marked program, which may come from another compile of its source.
Job marked_job(Job job, const WarpCode& code);

}  // namespace gridlens::model
