#include "gpu/measure/timings.h"

#include <algorithm>

namespace gridlens::measure {

std::vector<Traffic> traffic_of(const Job& job, const Record& record) {
    std::vector<Traffic> all(job.buffers.size());
    for (std::size_t buffer = 0; buffer < all.size(); ++buffer) {
        Traffic& use = all[buffer];
        for (const LaunchSummary& launch : record.launches) {
            const BufferSummary& summary = launch.buffers[buffer];
            use.read |= summary.read > 0;
            use.written |= summary.written > 0;
            use.copied_back = summary.written > 0 || (use.copied_back && summary.read == 0);
        }
        use.copied_in = job.buffers[buffer].fill != Fill::Unset && (use.read || use.written);
    }
    return all;
}

bool prints(const Job& job) {
    const auto calls_printf = [](const ptx::Instruction& call) {
        return call.opcode == "call" && std::ranges::count(call.operands, "vprintf", &ptx::Operand::name) > 0;
    };
    const ptx::Module& module = job.program->module;
    for (const Launch& launch : job.launches) {
        for (const ptx::Function* function : reachable_functions(module, *module.find_function(launch.entry))) {
            if (std::ranges::any_of(function->all<ptx::Instruction>(), calls_printf)) return true;
        }
    }
    return false;
}

}  // namespace gridlens::measure
