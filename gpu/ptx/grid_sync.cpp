#include "gpu/ptx/grid_sync.h"

namespace gridlens::ptx {
namespace {

/// Saved captures and pages keep only the last part of a header's path.
bool comes_from_header(const Module& module, const Instruction& instruction, std::string_view header) {
    const auto file = module.files.find(instruction.location.file);
    if (file == module.files.end() || file->first == module.user_file) return false;
    return std::string_view(file->second).substr(file->second.rfind('/') + 1) == header;
}

}  // namespace

GridSyncPart grid_sync_part(const Module& module, const Instruction& instruction) {
    if (instruction.operands.empty()) return GridSyncPart::None;
    // That header traps for no other reason.
    if (instruction.operands[0].name == "__trap" && comes_from_header(module, instruction, "cooperative_groups.h"))
        return GridSyncPart::Abort;
    if (!instruction.has("gpu") || !comes_from_header(module, instruction, "sync.h")) return GridSyncPart::None;
    const std::string spelling = instruction.spelling();
    if (spelling == "atom.add.release.gpu.u32") return GridSyncPart::Arrive;
    return spelling == "ld.acquire.gpu.u32" ? GridSyncPart::Wait : GridSyncPart::None;
}

bool syncs_grid(const Module& module, const Function& kernel) {
    if (module.find_function("__trap") == nullptr) return false;
    // The sync() of a plain thread_group has a grid's among its cases, so the kernel must also call this_grid().
    bool syncs = false, gets_grid = false;
    for (const Function* function : reachable_functions(module, kernel)) {
        for (const Instruction& instruction : function->all<Instruction>()) {
            syncs |= grid_sync_part(module, instruction) == GridSyncPart::Abort;
            gets_grid |= instruction.operands.size() == 2 && instruction.operands[1].name == "%envreg1";
        }
    }
    return syncs && gets_grid;
}

}  // namespace gridlens::ptx
