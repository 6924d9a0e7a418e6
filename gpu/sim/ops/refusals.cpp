// Names what the simulator lacks in the words of a course, where the PTX would mean nothing to a student.
#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/error.h"
#include "gpu/sim/executor.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

/// Each feature that the simulator lacks, and how its instructions, special registers or functions start.
const std::vector<std::pair<std::string_view, std::vector<std::string_view>>> lacking_features = {
    {"textures", {"tex.", "tld4.", "txq.", "istypep."}},
    {"surfaces", {"suld.", "sust.", "sured.", "suq."}},
    {"tensor cores (wmma)", {"wmma.", "mma.", "wgmma.", "tcgen05.", "ldmatrix.", "stmatrix.", "movmatrix."}},
    {"malloc in a kernel (or free, new or delete)", {"malloc(", "free(", "__nv_aligned_device_malloc"}},
    {"dynamic parallelism", {"__cudaCDP", "cudaLaunchDevice", "cudaGetParameterBuffer", "cudaDeviceSynchronize"}},
    {"thread block clusters",
     {"barrier.cluster", "isspacep.shared::cluster", "mapa.", "getctarank.", "%cluster", "%ncluster",
      "%is_explicit_cluster"}},
    {"asynchronous barriers",
     {"mbarrier.", "cp.async.mbarrier", "bar.arrive", "barrier.arrive", "bar.cta.arrive", "barrier.cta.arrive"}},
    {"bulk asynchronous copies", {"cp.async.bulk", "cp.reduce.async"}},
};

std::string what_is_lacking(const ptx::Module& module, const ptx::Instruction& instruction) {
    std::string sign = instruction.spelling(), what = "the PTX instruction " + sign;
    for (const ptx::Operand& operand : instruction.operands) {
        if (const ptx::Function* function = module.find_function(operand.name); function && !function->defined) {
            sign = operand.name + "(";
            what = "the function " + operand.name;
        }
        // Registers end in their number; special registers mostly do not.
        const bool special =
            operand.name.starts_with("%envreg") || (operand.name.starts_with('%') && operand.name.back() > '9');
        if (special && instruction.opcode == "mov") {
            sign = operand.name;
            what += " from " + operand.name;
        }
    }
    for (const auto& [name, signs] : lacking_features) {
        if (std::ranges::any_of(signs, [&sign](std::string_view start) { return sign.starts_with(start); }))
            return std::string(name);
    }
    return what;
}

}  // namespace

void run_refusal(const Op& op, OpContext& context) {
    const u32 line = context.line(op);
    throw Unsupported(fmt::format("{} needs {}, which the simulator lacks.",
                                  line == 0 ? "The kernel" : fmt::format("Line {}", line),
                                  what_is_lacking(context.executor.job().program->module, *op.source)));
}

}  // namespace gridlens::sim
