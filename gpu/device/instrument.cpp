#include "gpu/device/instrument.h"

#include <algorithm>

#include "gpu/device/embedded.h"
#include "gpu/device/rewriter.h"

namespace gridlens::device {

ptx::Module instrument(const ptx::Module& module, const Survey& survey) {
    ptx::Module result = hooks_module();
    result.version = std::max(result.version, module.version, [](const std::string& a, const std::string& b) {
        return std::pair(a.size(), a) < std::pair(b.size(), b);
    });
    result.files = module.files;
    result.user_file = module.user_file;
    for (const ptx::Function* function : survey.functions) {
        result.functions.push_back(Rewriter(module, survey, *function).rewrite());
    }
    // The driver then leaves out the hooks that this kernel does not call.
    for (ptx::Function& function : result.functions) {
        if (!function.is_kernel) function.linkage.clear();
    }
    return result;
}

}  // namespace gridlens::device
